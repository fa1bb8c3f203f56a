import { agentRules, type ChainRules, chainsFor, type Policy } from './policy.ts';
import { formatDuration } from './values.ts';

/** Whether a word of an agent's `operations` names this operation or its group. */
export const covers = (word: string, operation: string): boolean =>
  operation === word || operation.startsWith(`${word}_`);

/** Whether the agent's own list, if it has one, lets it call this. */
export function agentMay(policy: Policy | undefined, agent: string, operation: string): boolean {
  const words = policy && agentRules(policy, agent).operations;
  return !words || words.some((word) => covers(word, operation));
}

const swaps = ({ contracts }: ChainRules): boolean => contracts.includes('uniswap-v3') || contracts.includes('0x');

function isOfUse(operation: string, chains: ChainRules[]): boolean {
  if (operation === 'swap') return chains.some(swaps);
  if (operation === 'x402') return chains.some(({ x402 }) => Object.keys(x402).length > 0);
  if (operation === 'approve_set') return chains.some(({ contracts }) => contracts.some((c) => c !== 'aave-faucet'));
  if (!covers('aave', operation)) return true;
  return chains.some(({ contracts }) => contracts.includes(operation === 'aave_faucet' ? 'aave-faucet' : 'aave-v3'));
}

/** The operations to offer an agent as tools. With no policy that is all of them, and each write says why it cannot. */
export function enabledOperations<Name extends string>(
  policy: Policy | undefined,
  agent: string,
  all: readonly Name[],
): Name[] {
  if (!policy) return [...all];
  const chains = chainsFor(policy, agent).map(([, rules]) => rules);
  return all.filter((operation) => agentMay(policy, agent, operation) && isOfUse(operation, chains));
}

const unknownRecipientRules = {
  deny: "Only contacts and the wallet's own accounts can be paid.",
  ask: 'A payee who is not a contact waits for the owner.',
  allow: 'Anyone can be paid, except blocked and look-alike addresses.',
} as const;

function chainSentences(name: string, rules: ChainRules): string[] {
  const { contracts, swap, aave, x402 } = rules;
  const sentences: string[] = [];
  if (contracts.length > 0) sentences.push(`Contracts on ${name}: ${contracts.join(', ')}.`);
  if (swaps(rules)) {
    const loss = swap.maxLossBps === null ? '' : ` and ${swap.maxLossBps} bps of loss against the reference price`;
    sentences.push(`Swaps on ${name}: at most ${swap.maxSlippageBps} bps of slippage${loss}.`);
  }
  if (contracts.includes('aave-v3')) {
    const debt = aave.maxDebtUsd === null ? '' : `, and at most $${aave.maxDebtUsd} of debt`;
    sentences.push(`Aave on ${name}: a health factor of at least ${aave.minHealthFactor}${debt}.`);
  }
  for (const [origin, { payTo, token, perPayment }] of Object.entries(x402)) {
    sentences.push(
      `x402 on ${name}: ${origin}, paid in ${token} to ${payTo}${perPayment ? `, at most ${perPayment} a call` : ''}.`,
    );
  }
  return sentences;
}

/** The rules other than budgets that bind this agent, a sentence each. */
export function describeRules(policy: Policy, agent: string): string[] {
  const { blocked, repeatWindowMs } = policy;
  return [
    unknownRecipientRules[policy.unknownRecipients],
    ...(blocked.length > 0
      ? [`${blocked.length} ${blocked.length > 1 ? 'addresses are' : 'address is'} blocked.`]
      : []),
    `An agent that repeats a transfer under a new id is refused while the first is unsettled${repeatWindowMs ? ` and for ${formatDuration(repeatWindowMs)} after` : ''}.`,
    `A request that needs the owner expires after ${formatDuration(policy.approvalTimeoutMs)}.`,
    ...(policy.denyUnlimitedApprove ? ['Unlimited allowances are refused.'] : []),
    ...chainsFor(policy, agent).flatMap(([name, rules]) => chainSentences(name, rules)),
  ];
}
