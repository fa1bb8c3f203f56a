import type { ChainConfig } from '../chain/config.ts';
import type { Failure } from '../money/errors.ts';
import type { Facts, Pot, Usage } from '../money/facts.ts';
import type { Address } from '../money/token.ts';
import type { Policy } from './policy.ts';

/** Everything that a rule may look at. */
export interface Case {
  policy: Policy;
  agent: string;
  operation: string;
  chain: ChainConfig;
  facts: Facts;
  /** The wallet's own, which can always be paid unless they are blocked. */
  accounts: readonly { name: string; address: Address }[];
  /** Without this request's own hold. */
  usage(pot: Pot): Usage;
}

/** A refusal or nothing. No value means "allow", so no rule can undo another. */
export type Rule = (c: Case) => Failure | undefined;

export function block(reason: string, message: string, data?: Record<string, unknown>): Failure {
  return { error: 'policy_block', reason, message, ...(data && { data }) };
}
