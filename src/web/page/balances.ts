import type { Holdings } from '../../catalog/results.ts';
import type { AccountHoldings } from '../messages.ts';
import { button, type Child, h } from './dom.ts';
import { brief, dollars, exact } from './format.ts';
import { icon } from './icons.ts';
import { badge, empty, heading, notice, toast } from './widgets.ts';

const unread = (what: string, why: string): HTMLElement => notice('wait', 'warning', `${what} could not be read`, why);

function drawChain({ chain, testnet, error, assets }: Holdings): Child {
  const held = assets.filter(({ balance }) => balance !== '0');
  const tiles = held.map(({ asset, balance, usd }) =>
    h(
      'li',
      { title: `${exact(balance)} ${asset}` },
      h('span', 'figure', brief(balance), ' ', h('small', {}, asset)),
      usd !== null && !testnet && h('span', 'note', dollars(usd)),
    ),
  );
  if (held.length === 0 && !error) return undefined;
  return h(
    'div',
    'chain',
    h('h3', {}, chain, testnet && badge('test money')),
    held.length > 0 && h('ul', 'assets', tiles),
    error && unread(assets.length > 0 ? 'Some balances' : chain, error),
  );
}

function drawAccount({ account, address, chains, total_usd, error }: AccountHoldings): Child {
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(address).then(
      () => toast('Address copied.'),
      () => toast('The browser did not allow copying. Select the address instead.', 'bad'),
    );
  const label = `Copy the address of ${account}`;
  const usesAave = chains.some(({ aave }) => aave?.positions.length);
  const drawn = chains.map(drawChain).filter(Boolean);
  const where = chains.map(({ chain }) => chain).join(' or ');
  const deposit = `Send funds to this address on ${where}. Fees need a little of the chain’s own coin.`;
  const real = chains.some(({ testnet }) => !testnet);
  return h(
    'div',
    'account',
    h(
      'header',
      {},
      h('strong', {}, account),
      h('span', 'mono', address),
      button(icon('copy'), { class: 'quiet small', 'aria-label': label, title: label, 'data-key': address }, copy),
      real && total_usd !== null && h('span', 'total', `${dollars(total_usd)} in all${usesAave ? ', with Aave' : ''}`),
    ),
    error ? unread(`The balance of ${account}`, error) : drawn.length > 0 ? drawn : empty('Nothing here yet', deposit),
  );
}

export function drawBalances(accounts?: AccountHoldings[]): Child {
  return [heading('Balances'), accounts ? accounts.map(drawAccount) : h('p', 'loading', 'Reading the chain…')];
}
