import type { Input } from '../../catalog/operations.ts';
import type { Payment } from '../../catalog/payment.ts';
import { type Request, statusOf, transactionsOf } from '../../ledger/request.ts';
import { invalid, LeashError } from '../../money/errors.ts';
import { type Caller, inMs, type Keeper } from '../keeper.ts';
import { requestOf } from '../reads/payments.ts';
import { end, isUnderway } from '../record.ts';
import { defaultWaitSeconds, verdictOn, waitOn } from '../verdict.ts';
import { viewOf } from '../view.ts';
import { requestIdOf } from './claim.ts';
import { cancelled, type Replacement, replace, stepInFlight } from './replace.ts';
import { sendTransaction } from './send.ts';

function tooLate(keeper: Keeper, request: Request, cancel: boolean): Error {
  const payment = viewOf(keeper, request);
  const why = isUnderway(statusOf(request)) ? 'has no transaction waiting for a block' : `is already ${payment.status}`;
  const message = `Request ${request.requestId} ${why}, so it cannot be ${cancel ? 'cancelled' : 'sped up'}.`;
  return invalid('not-pending', message, { ...payment });
}

function isDone(request: Request, { cancel, by }: Replacement): boolean {
  if (cancel && statusOf(request) === 'cancelled') return true;
  const attempts = transactionsOf(request).flatMap((step) => step.attempts);
  return by !== undefined && attempts.some((attempt) => attempt.by === by && (attempt.cancels || !cancel));
}

/** Replaces the request's transaction, or cancels a request that has none in flight. */
async function act(keeper: Keeper, request: Request, replacement: Replacement, waits: boolean): Promise<Request> {
  const { cancel, preview } = replacement;
  const step = stepInFlight(request);
  if (!step) {
    if (!cancel || !request.hold) throw tooLate(keeper, request, cancel);
    return preview ? request : end(keeper, request, 'cancelled', cancelled);
  }
  const replaced = await replace(keeper, request, step, replacement);
  if (preview) return replaced;
  // The watch sends it again if this fails.
  const sent = sendTransaction(keeper, replaced, stepInFlight(replaced) ?? step, waits).catch(() => {});
  if (!waits) await sent;
  return replaced;
}

/** `tx speedup` and `tx cancel`. Both answer with the state of the request that they act on. */
export async function intervene(
  keeper: Keeper,
  input: Input<'tx_cancel'>,
  caller: Caller,
  cancel: boolean,
): Promise<Payment> {
  const deadlineMs = inMs((input.wait ?? defaultWaitSeconds) * 1000);
  const owner = caller.bypass || (cancel && caller.owner);
  const replacement = { cancel, owner, by: requestIdOf(input), preview: !input.broadcast };
  const found = requestOf(keeper, input.id, caller);
  // It is filed under the local agent, but no budget bounds its fee.
  if (found.authority !== 'agent' && !caller.owner) {
    const message = `Request ${found.requestId} is the owner's, so changing it takes the passphrase: add --policy-bypass.`;
    throw new LeashError('unauthorized', 'owner-only', message);
  }

  const replayed = isDone(found, replacement);
  const changed = replayed ? found : await act(keeper, found, replacement, input.wait !== 0);
  if (!replayed && replacement.preview) {
    const description = `${cancel ? 'Cancel' : 'Speed up'}: ${changed.description}`;
    return { ...viewOf(keeper, changed), phase: 'preview', description };
  }

  const request = await waitOn(keeper, found.seq, deadlineMs);
  const outcome = replayed ? 'replayed_idempotent' : 'broadcast';
  if (cancel && statusOf(request) === 'confirmed') throw tooLate(keeper, request, cancel);
  if (cancel && statusOf(request) === 'cancelled') return { ...viewOf(keeper, request), outcome };
  return verdictOn(keeper, request, outcome);
}
