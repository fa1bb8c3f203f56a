import { assetsOf, type ChainConfig, coinOf, findToken } from '../chain/config.ts';
import { didYouMean, lookUp } from '../money/text.ts';
import type { Token } from '../money/token.ts';
import { covers } from './operations.ts';
import { type ChainBudget, type Limits, limitKeys, type Policy } from './policy.ts';

function tooPrecise(path: string, limits: Limits, { symbol, decimals }: Token): string[] {
  return limitKeys
    .filter((key) => (limits[key]?.split('.')[1]?.length ?? 0) > decimals)
    .map((key) => `${path}.${key}: ${limits[key]} has more decimals than ${symbol}, which has ${decimals}.`);
}

function budgetProblems(path: string, { assets, fees }: ChainBudget, chain: ChainConfig): string[] {
  const named = new Map<string, string>();
  const problems = Object.entries(assets).flatMap(([name, limits]) => {
    const token = findToken(chain, name);
    if (!token) {
      const symbols = assetsOf(chain).map(({ symbol }) => symbol);
      return `${path}.assets: ${name} is not a pinned token on ${chain.name}.${didYouMean(name, symbols)} Pin it first with \`leash token add\`.`;
    }
    const first = named.get(token.address);
    named.set(token.address, name);
    if (first) return `${path}.assets: ${first} and ${name} are the same token. Keep one.`;
    return tooPrecise(`${path}.assets.${name}`, limits, token);
  });
  return fees ? [...problems, ...tooPrecise(`${path}.fees`, fees, coinOf(chain))] : problems;
}

/** Chains and tokens that the policy names and the wallet does not have. */
export function chainProblems(policy: Policy, chains: Record<string, ChainConfig>): string[] {
  const budgets = (prefix: string, table: Record<string, ChainBudget> = {}): string[] =>
    Object.entries(table).flatMap(([name, budget]) => {
      const chain = lookUp(chains, name);
      if (chain) return budgetProblems(`${prefix}.${name}`, budget, chain);
      return `${prefix}: ${name} is not a known chain.${didYouMean(name, Object.keys(chains))} Add it first with \`leash chain set\`.`;
    });
  const agents = Object.entries(policy.agents).flatMap(([name, own]) => budgets(`agents.${name}.chains`, own.chains));
  return [...budgets('chains', policy.chains), ...agents];
}

export function operationProblems(policy: Policy, operationNames: readonly string[]): string[] {
  return Object.entries(policy.agents).flatMap(([name, { operations = [] }]) =>
    operations
      .filter((word) => !operationNames.some((operation) => covers(word, operation)))
      .map((word) => `agents.${name}.operations: ${word} is not an operation.${didYouMean(word, operationNames)}`),
  );
}

/** Why a well-formed policy cannot be applied to this wallet, a sentence each. */
export function policyProblems(
  policy: Policy,
  chains: Record<string, ChainConfig>,
  operationNames: readonly string[],
): string[] {
  return [...chainProblems(policy, chains), ...operationProblems(policy, operationNames)];
}
