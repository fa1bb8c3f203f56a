import { lookUp } from '../money/text.ts';
import type { Address } from '../money/token.ts';

// A policy's meaning, with every default filled in. Amounts are decimals in whole units, in their one spelling;
// `null` is the word `unlimited`. Names of chains and agents are lower case.

export const hardLimitKeys = ['perPayment', 'perDay', 'total'] as const;
export const askKeys = ['askAbove', 'askAbovePerDay'] as const;
export const limitKeys = [...hardLimitKeys, ...askKeys] as const;

export interface Limits {
  perPayment: string | null;
  perDay: string | null;
  total: string | null;
  askAbove?: string;
  askAbovePerDay?: string;
}

export const protocolNames = ['uniswap-v3', '0x', 'aave-v3', 'aave-faucet'] as const;

export const defaultSellerToken = 'USDC';

export interface Seller {
  payTo: Address;
  /** What it is paid in. A limit of 0.05 means little until its token is known. */
  token: string;
  perPayment: string | null;
}

/** What may be spent on one chain. Assets go by a pinned token's symbol or address, as typed. */
export interface ChainBudget {
  assets: Record<string, Limits>;
  fees?: Limits;
}

export interface ChainRules extends ChainBudget {
  fees: Limits;
  /** Protocols' names and spenders' addresses. */
  contracts: string[];
  swap: { maxSlippageBps: number; maxLossBps: number | null };
  aave: { minHealthFactor: string; maxDebtUsd: string | null };
  /** By origin. */
  x402: Record<string, Seller>;
}

/** Each part that is present narrows the wallet's rules. */
export interface AgentRules {
  /** Operations (`aave_borrow`) or groups of them (`aave`). */
  operations?: string[];
  chains?: Record<string, ChainBudget>;
  usd?: Limits;
}

export interface Policy {
  recipients: Record<string, Address>;
  unknownRecipients: 'deny' | 'ask' | 'allow';
  blocked: Address[];
  denyUnlimitedApprove: boolean;
  repeatWindowMs: number;
  approvalTimeoutMs: number;
  chains: Record<string, ChainRules>;
  usd?: Limits;
  agents: Record<string, AgentRules>;
}

/** What a file with nothing but its version means. */
export const emptyPolicy: Policy = {
  recipients: {},
  unknownRecipients: 'deny',
  blocked: [],
  denyUnlimitedApprove: true,
  repeatWindowMs: 600_000,
  approvalTimeoutMs: 3_600_000,
  chains: {},
  agents: {},
};

export const defaultSwap = { maxSlippageBps: 100, maxLossBps: 300 } as const;
export const defaultMinHealthFactor = '1.5';

export function agentRules(policy: Policy, agent: string): AgentRules {
  return lookUp(policy.agents, agent.toLowerCase()) ?? {};
}

/** The chains that the policy opens to this agent. */
export function chainsFor(policy: Policy, agent: string): [name: string, rules: ChainRules][] {
  const own = agentRules(policy, agent).chains;
  return Object.entries(policy.chains).filter(([name]) => !own || lookUp(own, name));
}
