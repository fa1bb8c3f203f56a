import { type Envelope, failed } from '../catalog/envelope.ts';
import type { Payment } from '../catalog/payment.ts';
import { call } from '../client/agent.ts';
import type { Connection } from '../client/connection.ts';
import type { LeashError } from '../money/errors.ts';
import type { AdmittedCall } from './floor.ts';

// A model can word, split or resize a payment, so two count as alike when they have the same subject.

const paysNobody: readonly string[] = ['approve_revoke', 'tx_speedup', 'tx_cancel'];

export function operationOf({ kind }: Payment): string {
  if (kind.endsWith('_transfer')) return 'send';
  return kind === 'approve' ? 'approve_set' : kind;
}

/** Who is paid, by address and by name (a contact's address can change), or else the kind of operation. */
export function subjectsOf(payment: Payment): string[] {
  if (!['send', 'approve_set'].includes(operationOf(payment))) return [payment.kind];
  return [payment.to, payment.spender, payment.to_name && `@${payment.to_name}`].filter(
    (subject) => subject !== undefined,
  );
}

/** The keeper's preview of a call, also where the call would repeat an earlier payment. */
export function previewOf(keeper: Connection, { name, input }: AdmittedCall): Promise<Envelope<Payment>> {
  const repeatable = name === 'send' ? { allow_repeat: true } : {};
  return call(keeper, name as 'send', { ...input, ...repeatable, broadcast: false } as never);
}

/** The refusal of a call that is like one of `others`, or that the keeper cannot preview. */
export async function refuseAlike(
  keeper: Connection,
  admitted: AdmittedCall,
  others: Payment[],
  refusal: (other: Payment) => LeashError,
): Promise<Envelope<Payment> | undefined> {
  if (others.length === 0 || paysNobody.includes(admitted.name)) return undefined;
  const preview = await previewOf(keeper, admitted);
  if (!preview.ok) return preview;
  const subjects = subjectsOf(preview.data);
  const other = others.find((payment) => subjectsOf(payment).some((subject) => subjects.includes(subject)));
  return other && failed(admitted.name, refusal(other));
}
