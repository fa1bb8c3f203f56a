import type { Failure } from '../money/errors.ts';
import type { Bucket } from '../money/facts.ts';
import type { Address, Hex, Token } from '../money/token.ts';

// The stored form of a request. Changing it changes the ledger's format, and takes a migration.

export type RequestStatus =
  | 'refused'
  | 'awaiting_approval'
  | 'denied'
  | 'expired'
  | 'pending'
  | 'confirmed'
  | 'reverted'
  | 'cancelled'
  | 'failed';

/** An amount counted against a budget. */
export interface Charge {
  bucket: Bucket;
  amount: bigint;
}

/** An amount counted against the balance, until the chain shows it gone. */
export interface Outflow {
  token: Address;
  amount: bigint;
}

/** One signing of a nonce. A replacement is another attempt, and at most one of them can land. */
export interface Attempt {
  hash: Hex;
  /** Dropped once the request is settled: by then the chain has it, or never can. */
  raw?: Hex;
  gas: bigint;
  maxFee: bigint;
  tip: bigint;
  legacy: boolean;
  worstFeeWei: bigint;
  /** A rollup operator's fee, which receipts do not state. */
  operatorFeeWei: bigint;
  /** It pays the wallet itself nothing, in place of the payment. */
  cancels: boolean;
  /** False for the owner's, whose fee no budget pays. */
  charged: boolean;
  signedAtMs: number;
  /** The request id of the `tx speedup` or `tx cancel` that made it. */
  by?: string;
}

/** What the chain shows of a step. Until `final` it can be taken back. */
export interface Outcome {
  /** `lost`: it can never happen, because its nonce went to another transaction or it expired. */
  status: 'confirmed' | 'reverted' | 'cancelled' | 'lost';
  block: number;
  /** On another branch the same transaction can have another result at the same height. */
  blockHash?: Hex;
  hash?: Hex;
  gasUsed?: bigint;
  feeWei: bigint;
  seenAtMs: number;
  /** The time of its block, set once that block is safe. */
  finalAtMs?: number;
}

interface SignedStep {
  label: string;
  /** No step follows it. */
  last: boolean;
  /** Without the fee, which follows from the attempts. */
  charges: Charge[];
  outflows: Outflow[];
  /** The chain's head when it was signed. */
  signedAtBlock: number;
  outcome?: Outcome;
}

export interface TransactionStep extends SignedStep {
  type: 'transaction';
  nonce: number;
  call: { to: Address; data: Hex; value: bigint };
  expectedFeeWei: bigint;
  attempts: Attempt[];
}

export interface AuthorizationStep extends SignedStep {
  type: 'authorization';
  authorization: {
    token: Token;
    from: Address;
    to: Address;
    amount: bigint;
    domain: { name: string; version: string };
    validSeconds: number;
    validAfter: number;
    validBefore: number;
    nonce: Hex;
    signature: Hex;
    parcel: string;
  };
}

export type Step = TransactionStep | AuthorizationStep;

/** What is set aside for the steps that are not signed yet. */
export interface Hold {
  charges: Charge[];
  outflows: Outflow[];
  expectedFeeWei: bigint;
  worstFeeWei: bigint;
}

export interface Approval {
  id: string;
  reasons: string[];
  askedAtMs: number;
  expiresAtMs: number;
  allowedAtMs?: number;
  /** The most that the owner was told the request's fees could be. */
  worstFeeWei: bigint;
}

export interface Request {
  /** Its place in the ledger, from 1; 0 until it is first saved. */
  seq: number;
  agent: string;
  account: string;
  chain: string;
  chainId: number;
  from?: Address;
  requestId?: string;
  /** A preview is stored only when it is refused. */
  preview: boolean;
  /** `owner` leaves out the policy's rules; `protect` all but its own fee budget. */
  authority: 'agent' | 'owner' | 'protect';
  operation: string;
  /** The request as given, normalised, to tell a retry from another request under the same id. */
  given: Record<string, string>;
  intent?: unknown;
  kind: string;
  description: string;
  details: Record<string, unknown>;
  warnings: string[];
  repeatKey?: string;
  terms?: { pay?: bigint; receive?: bigint; deal?: string; debtUsd?: bigint };
  hold?: Hold;
  approval?: Approval;
  steps: Step[];
  /** Set when no further step will be signed, though the last one was not reached. */
  ended?: { status: RequestStatus; failure?: Failure };
  /** Nothing about its money can change any more, and its charges are in the totals. */
  settled: boolean;
  /** How many times the same refusal was given. */
  count: number;
  createdAtMs: number;
}

export function statusOf({ steps, ended, approval }: Request): RequestStatus {
  const latest = steps.at(-1);
  if (latest?.last) {
    const status = latest.outcome?.status ?? 'pending';
    return status === 'lost' ? 'failed' : status;
  }
  if (ended) return ended.status;
  return approval && approval.allowedAtMs === undefined ? 'awaiting_approval' : 'pending';
}

/** An older copy of the ledger may show as unsigned a request that has since been paid. */
export const perhapsPaid: Failure = {
  error: 'aborted',
  reason: 'ledger-distrusted',
  message:
    'The wallet froze itself while this waited, so it was ended. The owner should check on the chain whether it was paid before it is made again.',
};

/** A request that never reached the owner or the signer leaves its id free, unless a seller has served it. */
export function keepsId(request: Request): boolean {
  const { requestId, ended, steps, approval, details } = request;
  const reached = steps.length > 0 || Boolean(approval ?? details.response);
  return requestId !== undefined && (!ended || reached || ended.failure?.reason === perhapsPaid.reason);
}

/** Whether it is ready for its first or next step to be planned and signed. */
export function wantsStep(request: Request): boolean {
  const latest = request.steps.at(-1);
  return statusOf(request) === 'pending' && (!latest || (!latest.last && latest.outcome?.status === 'confirmed'));
}

export const transactionsOf = (request: Request): TransactionStep[] =>
  request.steps.filter((step) => step.type === 'transaction');
