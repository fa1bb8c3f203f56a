import type { Input } from '../../catalog/operations.ts';
import type { Payment } from '../../catalog/payment.ts';
import { type Request, statusOf, transactionsOf } from '../../ledger/request.ts';
import { invalid } from '../../money/errors.ts';
import { type Caller, inMs, type Keeper } from '../keeper.ts';
import { requestOf } from '../reads/payments.ts';
import { end, isUnderway } from '../record.ts';
import { defaultWaitSeconds, verdictOn, waitOn } from '../verdict.ts';
import { viewOf } from '../view.ts';
import { requestIdOf } from './claim.ts';
import { cancelled, replace, stepInFlight } from './replace.ts';
import { sendTransaction } from './send.ts';

function tooLate(keeper: Keeper, request: Request, verb: string): Error {
  const payment = viewOf(keeper, request);
  const why = isUnderway(statusOf(request)) ? 'has no transaction waiting for a block' : `is already ${payment.status}`;
  return invalid('not-pending', `Request ${request.requestId} ${why}, so it cannot be ${verb}.`, { ...payment });
}

/** `tx speedup` and `tx cancel`. Both answer with the state of the request that they act on. */
export async function intervene(
  keeper: Keeper,
  input: Input<'tx_cancel'>,
  caller: Caller,
  cancel: boolean,
): Promise<Payment> {
  const by = requestIdOf(input);
  const verb = cancel ? 'cancelled' : 'sped up';
  const deadlineMs = inMs((input.wait ?? defaultWaitSeconds) * 1000);
  let request = requestOf(keeper, input.id, caller);
  const attempts = transactionsOf(request).flatMap((step) => step.attempts);
  const replayed =
    (by && attempts.some((attempt) => attempt.by === by && (attempt.cancels || !cancel))) ||
    (cancel && statusOf(request) === 'cancelled');
  const preview = (shown: Request): Payment => ({
    ...viewOf(keeper, shown),
    phase: 'preview',
    description: `${cancel ? 'Cancel' : 'Speed up'}: ${shown.description}`,
  });

  if (!replayed && stepInFlight(request)) {
    request = await replace(keeper, request, {
      cancel,
      by,
      owner: caller.bypass || (cancel && caller.owner),
      preview: !input.broadcast,
    });
    if (!input.broadcast) return preview(request);
    const step = stepInFlight(request);
    // The watch sends it again if this fails.
    if (step) await sendTransaction(keeper, request, step, false).catch(() => {});
  } else if (!replayed) {
    if (!cancel || !request.hold) throw tooLate(keeper, request, verb);
    if (!input.broadcast) return preview(request);
    end(keeper, request, 'cancelled', cancelled);
  }

  request = await waitOn(keeper, request.seq, deadlineMs);
  const outcome = replayed ? 'replayed_idempotent' : 'broadcast';
  if (cancel && statusOf(request) === 'confirmed') throw tooLate(keeper, request, verb);
  return cancel && statusOf(request) === 'cancelled'
    ? { ...viewOf(keeper, request), outcome }
    : verdictOn(keeper, request, outcome);
}
