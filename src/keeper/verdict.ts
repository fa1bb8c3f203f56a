import type { Payment } from '../catalog/payment.ts';
import { requestAt } from '../ledger/find.ts';
import { type Request, statusOf } from '../ledger/request.ts';
import { raise } from '../money/errors.ts';
import { isPast, type Keeper } from './keeper.ts';
import { isDelivering } from './path/deliver.ts';
import { failureOf, viewOf } from './view.ts';

export const defaultWaitSeconds = 20;

/** A request's state once `goesOn` no longer holds for it and no seller's reply is on its way, or at the deadline. */
export async function waitOn(
  keeper: Keeper,
  seq: number,
  deadlineMs: number,
  goesOn = (request: Request): boolean => statusOf(request) === 'pending',
): Promise<Request> {
  for (;;) {
    const request = requestAt(keeper.ledger, seq);
    if (!(goesOn(request) || isDelivering(seq)) || isPast(deadlineMs)) return request;
    await keeper.changed(deadlineMs);
  }
}

/** Returns a request that is `pending` or `confirmed`, and throws any other with its state as the error's data. */
export function verdictOn(keeper: Keeper, request: Request, outcome?: Payment['outcome']): Payment {
  const { error: _error, reason: _reason, message: _message, ...payment } = { ...viewOf(keeper, request), outcome };
  const failure = failureOf(keeper, request);
  return failure ? raise({ ...failure, data: { ...payment, ...failure.data } }) : payment;
}
