import type { Details, Payment, TransactionView } from '../catalog/payment.ts';
import { worstOf } from '../ledger/charges.ts';
import { type Request, type Step, statusOf } from '../ledger/request.ts';
import { formatUnits, sum } from '../money/amount.ts';
import type { Failure } from '../money/errors.ts';
import { lookUp } from '../money/text.ts';
import type { Keeper } from './keeper.ts';
import { replyView } from './replies.ts';
import { typicalTimes } from './timings.ts';

const inCoin = (wei: bigint): string => formatUnits(wei, 18);

function stepView(step: Step): TransactionView {
  const { label, outcome } = step;
  const signed = step.type === 'transaction' ? step : undefined;
  return {
    step: label,
    status: outcome?.status === 'lost' ? 'failed' : (outcome?.status ?? 'pending'),
    tx_hash: outcome?.hash ?? signed?.attempts.at(-1)?.hash,
    nonce: signed?.nonce,
    gas: signed && Number(outcome?.gasUsed ?? signed.attempts.at(-1)?.gas),
    fee: signed && outcome && inCoin(outcome.feeWei),
    block_number: outcome?.status === 'lost' ? undefined : outcome?.block,
  };
}

/** The most that a request's signed and held steps can cost. */
export function worstFeeOf({ steps, hold }: Request): bigint {
  return (
    sum(steps.map((step) => (step.type === 'transaction' ? worstOf(step.attempts) : 0n))) + (hold?.worstFeeWei ?? 0n)
  );
}

function feeView(request: Request, coin: string | undefined): Partial<Payment> {
  const { steps, hold } = request;
  if (steps.length === 0 && !hold) return {};
  const paid = steps.map((step) => step.outcome?.feeWei ?? (step.type === 'transaction' ? step.expectedFeeWei : 0n));
  const feeWei = sum(paid) + (hold?.expectedFeeWei ?? 0n);
  const open = hold || steps.some(({ outcome }) => !outcome);
  return {
    fee: inCoin(feeWei),
    fee_wei: feeWei.toString(),
    fee_max: open ? inCoin(worstFeeOf(request)) : undefined,
    fee_token: coin,
  };
}

/** Why a step did not move the money, if it did not. */
export function failureOfStep({ type, label, outcome }: Step): Failure | undefined {
  switch (outcome?.status) {
    case 'reverted':
      return {
        error: 'tx_reverted',
        reason: 'reverted',
        message: `The ${label} transaction was included but reverted, so only its fee was spent. Trying again takes a new request id.`,
      };
    case 'cancelled':
      return { error: 'aborted', reason: 'cancelled', message: 'It was cancelled on the chain; only a fee was spent.' };
    case 'lost':
      return type === 'transaction'
        ? {
            error: 'aborted',
            reason: 'nonce-taken',
            message:
              'A transaction made outside this wallet took its nonce, so it can never be sent. Nothing was paid.',
          }
        : {
            error: 'aborted',
            reason: 'authorization-expired',
            message: 'The seller never used the authorisation, and it has expired. Nothing was paid.',
          };
    default:
      return undefined;
  }
}

function waitingFailure({ approval, requestId }: Request, keeper: Keeper): Failure {
  const { typical_approval_seconds: asked, typical_automatic_seconds: automatic } = typicalTimes(keeper.ledger);
  const times = [
    asked !== null && `approved payments have typically taken ${asked} s`,
    automatic !== null && `automatic payments ${asked === null ? 'have typically taken ' : ''}${automatic} s`,
  ];
  const typical = times.some(Boolean) ? ` Here ${times.filter(Boolean).join(', and ')}.` : '';
  return {
    error: 'approval_required',
    reason: 'awaiting-owner',
    message: `${approval?.reasons.join(' ')} It is sent as soon as the owner runs \`leash requests allow ${approval?.id}\`. Do not make it again: wait on request ${requestId}.${typical}`,
  };
}

/** Why a request is not `pending` or `confirmed`. */
export function failureOf(keeper: Keeper, request: Request): Failure | undefined {
  const latest = request.steps.at(-1);
  if (latest?.last) return failureOfStep(latest);
  return statusOf(request) === 'awaiting_approval' ? waitingFailure(request, keeper) : request.ended?.failure;
}

function approvalView(keeper: Keeper, { approval }: Request): Partial<Payment> {
  return {
    approval_id: approval?.id,
    approval_reasons: approval?.reasons,
    expires_at: approval && new Date(approval.expiresAtMs).toISOString(),
    owner_command: `leash requests allow ${approval?.id}`,
    ...typicalTimes(keeper.ledger),
  };
}

/** A request as its agent or the owner sees it. */
export function viewOf(keeper: Keeper, request: Request): Payment {
  const chain = lookUp(keeper.settings.chains, request.chain);
  const status = statusOf(request);
  const transactions = request.steps.map(stepView);
  const { tx_hash, nonce, gas, block_number } = transactions.at(-1) ?? {};
  const { error, reason, message } = failureOf(keeper, request) ?? {};
  return {
    phase: request.preview ? 'preview' : 'broadcast',
    kind: request.kind,
    status,
    request_id: request.requestId,
    description: request.description,
    agent: request.agent,
    account: request.account,
    chain: request.chain,
    from: request.from,
    ...(request.details as Details),
    ...feeView(request, chain?.coin),
    nonce,
    gas,
    tx_hash,
    block_number,
    explorer_url: tx_hash && chain?.explorer && `${chain.explorer}/tx/${tx_hash}`,
    settled: request.settled,
    transactions,
    ...replyView(keeper, request),
    ...(status === 'awaiting_approval' && approvalView(keeper, request)),
    error,
    reason,
    message,
    count: request.count > 1 ? request.count : undefined,
    authority: request.authority === 'agent' ? undefined : request.authority,
    created_at: new Date(request.createdAtMs).toISOString(),
  };
}
