import { limitUnits } from './limits.ts';
import {
  type AgentRules,
  askKeys,
  type ChainBudget,
  type ChainRules,
  type Limits,
  limitKeys,
  type Policy,
} from './policy.ts';
import { formatDuration } from './values.ts';

/** One thing that a policy says, in a form that can be compared with another policy's. */
export interface Term {
  /** Unique among its siblings. */
  label: string;
  /** Where there is one, it also stands for the parts when the whole term comes or goes. */
  value?: string;
  /** A restriction tightens by appearing; anything else loosens by appearing. */
  restricts?: boolean;
  /** Orders the values, the loosest last. Without it, any change of value loosens. */
  room?: bigint;
  parts?: Term[];
}

const boundless = 10n ** 200n;
const roomOf = (limit: string | number | null): bigint => (limit === null ? boundless : limitUnits(`${limit}`, 78));
const ceiling = (label: string, limit: string | number | null): Term => ({
  label,
  value: `${limit ?? 'unlimited'}`,
  room: roomOf(limit),
});

function limitsTerm(label: string, limits: Limits, restricts = false): Term {
  const keys = limitKeys.filter((key) => limits[key] !== undefined);
  const isAsk = (key: string): boolean => askKeys.some((ask) => ask === key);
  return {
    label,
    restricts,
    value: keys.map((key) => `${key} ${limits[key] ?? 'unlimited'}`).join(', '),
    parts: keys.map((key) => ({ ...ceiling(`${label} ${key}`, limits[key] ?? null), restricts: isAsk(key) })),
  };
}

function budgetTerms(where: string, { assets, fees }: ChainBudget, feesRestrict: boolean): Term[] {
  const terms = Object.entries(assets).map(([asset, limits]) => limitsTerm(`${where} ${asset}`, limits));
  return fees ? [...terms, limitsTerm(`${where} fees`, fees, feesRestrict)] : terms;
}

function chainTerm(name: string, rules: ChainRules): Term {
  const { maxSlippageBps, maxLossBps } = rules.swap;
  const { minHealthFactor, maxDebtUsd } = rules.aave;
  const settings = (label: string, parts: [string, Term][]): Term => ({
    label,
    value: parts.map(([key, { value }]) => `${key} ${value}`).join(', '),
    parts: parts.map(([key, term]) => ({ ...term, label: `${label} ${key}` })),
  });
  const sellers = Object.entries(rules.x402).map(([origin, { payTo, token, perPayment }]) =>
    settings(`${name} x402 seller ${origin}`, [
      ['payTo', { label: '', value: payTo }],
      ['token', { label: '', value: token }],
      ['perPayment', ceiling('', perPayment)],
    ]),
  );
  const swap = settings(`${name} swap`, [
    ['maxSlippageBps', ceiling('', maxSlippageBps)],
    ['maxLossBps', ceiling('', maxLossBps)],
  ]);
  const aave = settings(`${name} aave`, [
    ['minHealthFactor', { label: '', value: minHealthFactor, room: -roomOf(minHealthFactor) }],
    ['maxDebtUsd', ceiling('', maxDebtUsd)],
  ]);
  const contracts = rules.contracts.map((contract) => ({ label: `${name} contract ${contract}` }));
  return { label: `chain ${name}`, parts: [...budgetTerms(name, rules, false), ...contracts, swap, aave, ...sellers] };
}

function agentTerm(name: string, { operations, chains, usd }: AgentRules): Term {
  const agent = `agent ${name}`;
  const parts: Term[] = [];
  if (operations) {
    const words = operations.map((word) => ({ label: `${agent} operation ${word}` }));
    parts.push({
      label: `${agent} kept to operations`,
      value: operations.join(', ') || 'none',
      restricts: true,
      parts: words,
    });
  }
  if (chains) {
    const budgets = Object.entries(chains).map(([chain, budget]) => ({
      label: `${agent} on ${chain}`,
      parts: budgetTerms(`${agent} on ${chain}`, budget, true),
    }));
    parts.push({ label: `${agent} kept to its own chains and assets`, restricts: true, parts: budgets });
  }
  if (usd) parts.push(limitsTerm(`${agent} usd`, usd, true));
  return { label: `rules for ${agent}`, restricts: true, parts };
}

export function termsOf(policy: Policy): Term[] {
  const { unknownRecipients, denyUnlimitedApprove, repeatWindowMs, approvalTimeoutMs } = policy;
  return [
    ...Object.entries(policy.recipients).map(([name, address]) => ({ label: `recipient ${name}`, value: address })),
    { label: 'unknownRecipients', value: unknownRecipients, room: { deny: 0n, ask: 1n, allow: 2n }[unknownRecipients] },
    ...policy.blocked.map((address) => ({ label: `block on ${address}`, restricts: true })),
    { label: 'denyUnlimitedApprove', value: `${denyUnlimitedApprove}`, room: denyUnlimitedApprove ? 0n : 1n },
    { label: 'repeatWindow', value: formatDuration(repeatWindowMs), room: -BigInt(repeatWindowMs) },
    { label: 'approvalTimeout', value: formatDuration(approvalTimeoutMs), room: BigInt(approvalTimeoutMs) },
    ...Object.entries(policy.chains).map(([name, rules]) => chainTerm(name, rules)),
    ...(policy.usd ? [limitsTerm('usd', policy.usd, true)] : []),
    ...Object.entries(policy.agents).map(([name, rules]) => agentTerm(name, rules)),
  ];
}
