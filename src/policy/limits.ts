import { type ChainConfig, coinOf, findToken } from '../chain/config.ts';
import { usdDecimals } from '../money/amount.ts';
import type { Pot } from '../money/facts.ts';
import { lookUp } from '../money/text.ts';
import type { Token } from '../money/token.ts';
import { agentRules, type ChainBudget, type Limits, type Policy } from './policy.ts';

/** One entry of limits, in minor units, with the counter that it is measured against. `null` is unlimited. */
export interface LimitSet {
  pot: Pot;
  /** A symbol, `fees` or `usd`. */
  asset: string;
  unit: { symbol: string; decimals: number };
  perPayment: bigint | null;
  perDay: bigint | null;
  total: bigint | null;
  askAbove?: bigint;
  askAbovePerDay?: bigint;
}

/** A limit in minor units. Digits that the unit does not have are dropped, which can only tighten it. */
export function limitUnits(decimal: string, decimals: number): bigint {
  const [whole = '', fraction = ''] = decimal.split('.');
  return BigInt(whole + fraction.slice(0, decimals).padEnd(decimals, '0'));
}

function limitSet(limits: Limits, pot: Pot, asset: string, { symbol, decimals }: LimitSet['unit']): LimitSet {
  const units = (limit?: string | null): bigint | null => (limit ? limitUnits(limit, decimals) : null);
  return {
    pot,
    asset,
    unit: { symbol, decimals },
    perPayment: units(limits.perPayment),
    perDay: units(limits.perDay),
    total: units(limits.total),
    askAbove: units(limits.askAbove) ?? undefined,
    askAbovePerDay: units(limits.askAbovePerDay) ?? undefined,
  };
}

function budgetSets(budget: ChainBudget | undefined, chain: ChainConfig, whose: Pick<Pot, 'agent'>): LimitSet[] {
  const pot = (bucket: Pot['bucket']): Pot => ({ chainId: chain.id, bucket, ...whose });
  const sets = Object.entries(budget?.assets ?? {}).flatMap(([name, limits]) => {
    const token = findToken(chain, name);
    return token ? [limitSet(limits, pot(token.address), token.symbol, token)] : [];
  });
  return budget?.fees ? [...sets, limitSet(budget.fees, pot('fees'), 'fees', coinOf(chain))] : sets;
}

function collectSets(policy: Policy, chain: ChainConfig, agent: string): LimitSet[] {
  const own = agentRules(policy, agent);
  const usdSets = (limits: Limits | undefined, whose: Pick<Pot, 'agent'>): LimitSet[] =>
    limits && !chain.testnet
      ? [limitSet(limits, { chainId: 0, bucket: 'usd', ...whose }, 'usd', { symbol: 'USD', decimals: usdDecimals })]
      : [];
  return [
    ...budgetSets(lookUp(policy.chains, chain.name), chain, {}),
    ...budgetSets(lookUp(own.chains, chain.name), chain, { agent }),
    ...usdSets(policy.usd, {}),
    ...usdSets(own.usd, { agent }),
  ];
}

// Neither a policy nor a chain's settings is ever changed in place, so their identity is the key.
const cache = new WeakMap<Policy, WeakMap<ChainConfig, Map<string, LimitSet[]>>>();

/** The wallet's limits on this chain, then the agent's own, then those in dollars. */
export function limitSets(policy: Policy, chain: ChainConfig, agent: string): LimitSet[] {
  const byChain = cache.get(policy) ?? new WeakMap<ChainConfig, Map<string, LimitSet[]>>();
  const byAgent = byChain.get(chain) ?? new Map<string, LimitSet[]>();
  const known = byAgent.get(agent);
  if (known) return known;
  const sets = collectSets(policy, chain, agent);
  cache.set(policy, byChain.set(chain, byAgent.set(agent, sets)));
  return sets;
}

/** The agents that have rules of their own. */
export const agentNames = (policy: Policy): string[] => Object.keys(policy.agents);

/** An asset needs the wallet's limits, and also the agent's own if its entry has `chains`. */
export function mayLeave(policy: Policy, chain: ChainConfig, agent: string, token: Token): boolean {
  const sets = limitSets(policy, chain, agent).filter(({ pot }) => pot.bucket === token.address);
  const confined = agentRules(policy, agent).chains !== undefined;
  return sets.some(({ pot }) => !pot.agent) && (!confined || sets.some(({ pot }) => pot.agent));
}

export function needsUsd(policy: Policy, chain: ChainConfig, agent: string): boolean {
  return limitSets(policy, chain, agent).some(({ pot }) => pot.bucket === 'usd');
}
