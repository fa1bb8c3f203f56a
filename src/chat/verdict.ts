import { type Envelope, failed, succeeded } from '../catalog/envelope.ts';
import type { Status } from '../catalog/operations.ts';
import type { Payment } from '../catalog/payment.ts';
import { call } from '../client/agent.ts';
import type { Connection } from '../client/connection.ts';
import { type ErrorCode, LeashError } from '../money/errors.ts';

/** The request that an envelope tells of, if it got far enough to be one. */
export function paymentIn(envelope: Envelope<Payment>): Payment | undefined {
  const data = envelope.data as Partial<Payment> | undefined;
  return data?.status && data.description ? (data as Payment) : undefined;
}

export const isUnderWay = (status?: Status): boolean => status === 'pending' || status === 'awaiting_approval';

const errorOf: Partial<Record<Status, ErrorCode>> = {
  awaiting_approval: 'approval_required',
  denied: 'approval_denied',
  expired: 'approval_denied',
  reverted: 'tx_reverted',
};

/** A request's state as a write would report it: reading about a denied payment succeeds, but the payment did not. */
export function verdict(operation: string, payment: Payment): Envelope<Payment> {
  const { status = 'failed', chain } = payment;
  const wanted = operation === 'tx_cancel' ? 'cancelled' : 'confirmed';
  if (status === 'pending' || status === wanted) return succeeded(operation, payment, chain);
  const message = payment.message ?? `The request is ${status.replace('_', ' ')}.`;
  const error = payment.error ?? errorOf[status] ?? 'aborted';
  return failed(operation, new LeashError(error, payment.reason ?? status, message, { ...payment }), chain);
}

/** The request's present state, `absent` if the keeper has none, and an error if the keeper cannot say. */
export async function lookUpRequest(keeper: Connection, id: string): Promise<Payment | 'absent' | LeashError> {
  const reply = await call(keeper, 'payment_status', { id });
  if (reply.ok) return reply.data;
  if (reply.error === 'not_found') return 'absent';
  return paymentIn(reply) ?? new LeashError(reply.error, reply.reason, reply.message, reply.data);
}
