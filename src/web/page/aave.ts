import type { Positions } from '../../catalog/results.ts';
import type { AccountHoldings } from '../messages.ts';
import { type Child, h, sized } from './dom.ts';
import { brief, dollars } from './format.ts';
import { badge, facts, heading, sentence, type Tone } from './widgets.ts';

/** The gauge runs from liquidation, at 1, to this. */
const gaugeEnd = 3;

function drawHealth(factor: string | null): Child {
  if (factor === null) return h('p', 'figure', 'No debt');
  const value = Number(factor);
  const [label, tone]: [string, Tone] =
    value < 1.2 ? ['Near liquidation', 'bad'] : value < 1.5 ? ['At risk', 'wait'] : ['Healthy', 'good'];
  return [
    h('p', 'figure', factor.replace(/(\.\d\d)\d+$/, '$1'), h('small', {}, 'health factor'), badge(label, tone)),
    h('div', `meter ${tone}`, sized(h('i', 'used'), (value - 1) / (gaugeEnd - 1))),
    h('p', 'note ends', h('span', {}, '1 · liquidation'), h('span', {}, `${gaugeEnd}+`)),
  ];
}

function protection({ protect }: Positions): string {
  if (!protect.armed) return 'No automatic repayment. `leash aave protect` sets it up.';
  const funds = protect.funded ? '' : ' The wallet does not hold enough to do so.';
  return `Below ${protect.below}, the wallet repays up to ${protect.target}.${funds} ${protect.note ?? ''}`;
}

function drawPositions(where: string, aave: Positions): Child {
  const tokens = (side: 'supplied' | 'borrowed', usd: string): Child => {
    const rows = aave.positions.filter((position) => position[side] !== '0');
    const list = rows.map((position) => `${brief(position[side])} ${position.token}`).join(', ');
    return list && [list, h('span', 'note', ` · ${dollars(usd)}${side === 'supplied' ? ' as collateral' : ''}`)];
  };
  return h(
    'div',
    'loan',
    h('div', {}, h('h3', {}, where), drawHealth(aave.health_factor)),
    facts([
      ['Supplied', tokens('supplied', aave.collateral_usd)],
      ['Borrowed', tokens('borrowed', aave.debt_usd)],
      ['Protection', aave.health_factor !== null && sentence(protection(aave))],
    ]),
  );
}

/** Nothing at all for a wallet that does not use Aave. */
export function drawAave(accounts: AccountHoldings[] = []): Child {
  const loans = accounts.flatMap(({ account, chains }) =>
    chains.flatMap(({ chain, aave }) =>
      aave?.positions.length ? [drawPositions(accounts.length > 1 ? `${account} on ${chain}` : chain, aave)] : [],
    ),
  );
  return loans.length > 0 && [heading('Aave'), loans];
}
