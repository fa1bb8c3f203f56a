import type { BudgetLeft } from '../catalog/payment.ts';
import type { Budget } from '../catalog/results.ts';
import type { ChainConfig } from '../chain/config.ts';
import type { Request } from '../ledger/request.ts';
import { formatUnits, larger, smaller } from '../money/amount.ts';
import type { Quantity } from '../money/token.ts';
import { type LimitSet, limitSets, mayLeave } from '../policy/limits.ts';
import type { Keeper } from './keeper.ts';

const figure = (units: bigint | null, decimals: number): string =>
  units === null ? 'unlimited' : formatUnits(larger(units, 0n), decimals);

const less = (limit: bigint | null, used: bigint): bigint | null => (limit === null ? null : limit - used);

const tightest = (limits: (bigint | null)[]): bigint | null =>
  limits.reduce((a, b) => (a === null || b === null ? (a ?? b) : smaller(a, b)), null);

function budgetView(keeper: Keeper, chain: ChainConfig, set: LimitSet): Budget {
  const usage = keeper.ledger.usage(set.pot, Date.now());
  const show = (units: bigint | null): string => figure(units, set.unit.decimals);
  const freesAtMs = usage.freesAtMs(1n);
  return {
    chain: set.asset === 'usd' ? undefined : chain.name,
    asset: set.asset,
    unit: set.unit.symbol,
    agent: set.pot.agent,
    per_payment: show(set.perPayment),
    per_day: show(set.perDay),
    total: show(set.total),
    ask_above: set.askAbove === undefined ? undefined : show(set.askAbove),
    ask_above_per_day: set.askAbovePerDay === undefined ? undefined : show(set.askAbovePerDay),
    spent_today: show(usage.day - usage.held),
    spent_total: show(usage.total - usage.held),
    held: show(usage.held),
    left_today: show(tightest([less(set.perDay, usage.day), less(set.total, usage.total)])),
    left_total: show(less(set.total, usage.total)),
    frees_at: freesAtMs === undefined ? undefined : new Date(freesAtMs).toISOString(),
  };
}

/** The wallet's budgets on these chains and these agents' own, each once. */
export function budgetsOf(keeper: Keeper, chains: ChainConfig[], agents: string[]): Budget[] {
  const { policy } = keeper.settings;
  const views = new Map<string, Budget>();
  for (const agent of agents) {
    for (const chain of chains) {
      for (const set of policy ? limitSets(policy, chain, agent) : []) {
        const key = JSON.stringify(set.pot);
        if (!views.has(key)) views.set(key, budgetView(keeper, chain, set));
      }
    }
  }
  return [...views.values()];
}

/** What an agent could still spend of a token, after spending `amount` more. Null if it may not leave at all. */
export function budgetLeft(
  keeper: Keeper,
  chain: ChainConfig,
  agent: Request['agent'],
  { token, amount }: Quantity,
): BudgetLeft | null {
  const { policy } = keeper.settings;
  if (!policy || !mayLeave(policy, chain, agent, token)) return null;
  const sets = limitSets(policy, chain, agent).filter(({ pot }) => pot.bucket === token.address);
  const used = sets.map((set) => ({ set, usage: keeper.ledger.usage(set.pot, Date.now()) }));
  const total = tightest(used.map(({ set, usage }) => less(set.total, usage.total + amount)));
  const today = tightest([total, ...used.map(({ set, usage }) => less(set.perDay, usage.day + amount))]);
  return {
    asset: token.symbol,
    per_payment: figure(tightest(sets.map((set) => set.perPayment)), token.decimals),
    today: figure(today, token.decimals),
    total: figure(total, token.decimals),
  };
}
