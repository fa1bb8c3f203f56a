import type { Batch } from '../ledger/batch.ts';
import { type Request, type RequestStatus, statusOf, transactionsOf } from '../ledger/request.ts';
import type { Failure } from '../money/errors.ts';
import type { Keeper } from './keeper.ts';
import { raiseNonces } from './nonces.ts';
import { addTiming } from './timings.ts';

export const isUnderway = (status: RequestStatus): boolean => status === 'pending' || status === 'awaiting_approval';

function settle(batch: Batch, request: Request): Request {
  const used = transactionsOf(request).at(-1)?.nonce;
  if (used !== undefined) raiseNonces(batch, request, { settled: used + 1 });
  addTiming(batch, request);
  const steps = request.steps.map((step) =>
    step.type === 'transaction'
      ? { ...step, attempts: step.attempts.map((attempt) => ({ ...attempt, raw: undefined })) }
      : step,
  );
  // It is never planned again. Only an authorisation's goods may still be fetched, which takes the intent.
  const intent = steps.some(({ type }) => type === 'authorization') ? request.intent : undefined;
  return { ...request, steps, intent, terms: undefined, hold: undefined, settled: true };
}

/** Saves a change to a request with its entry in the audit log, and settles it if nothing more can happen to it. */
export function record(batch: Batch, request: Request, event: string, data: object = {}): Request {
  const over = !isUnderway(statusOf(request)) && request.steps.every(({ outcome }) => outcome?.finalAtMs !== undefined);
  const saved = batch.save(over && !request.settled ? settle(batch, request) : request);
  batch.log(event, saved, { request: saved.seq, request_id: saved.requestId, status: statusOf(saved), ...data });
  return saved;
}

/** No further step will be signed. What was held for unsigned steps is free; what is signed stays held. */
export function ended(request: Request, status: RequestStatus, failure?: Failure): Request {
  return { ...request, hold: undefined, ended: request.ended ?? { status, failure } };
}

export function end(keeper: Keeper, request: Request, status: RequestStatus, failure: Failure): Request {
  const data = { reason: failure.reason, description: request.description };
  return keeper.ledger.commit((batch) => record(batch, ended(request, status, failure), status, data));
}

/** Ends an agent's requests that have a step still unsigned, and counts them. */
export function endRequestsOf(keeper: Keeper, agent: string, failure: Failure): number {
  const open = keeper.ledger.unsettled().filter((request) => request.agent === agent && request.hold);
  for (const request of open) end(keeper, request, 'cancelled', failure);
  return open.length;
}
