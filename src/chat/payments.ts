import { type Envelope, failed } from '../catalog/envelope.ts';
import type { Payment } from '../catalog/payment.ts';
import { call } from '../client/agent.ts';
import { isLeashError, LeashError } from '../money/errors.ts';
import { previewOf } from './alike.ts';
import { askPerson, decide } from './approval.ts';
import type { OpenRequest } from './conversation.ts';
import { errorEvent } from './events.ts';
import type { AdmittedCall } from './floor.ts';
import type { Turn } from './turn.ts';
import { isUnderWay, lookUpRequest, paymentIn, verdict } from './verdict.ts';

const receiptWaitSeconds = 20;
/** The keeper asks again when the terms get worse after a yes. */
const maxQuestions = 4;

function unknownOutcome({ id, operation }: OpenRequest): Envelope<Payment> {
  const message = `Whether request ${id} went through is not known yet. It is checked again before the next message; do not make it again.`;
  return failed(operation, new LeashError('outcome_unknown', 'not-settled', message, { request_id: id }));
}

function nobodyToAsk({ operation }: OpenRequest, asked: Payment, ended: Payment): Envelope<Payment> {
  const why = (asked.approval_reasons ?? []).join(' ');
  const message = `This needs the owner's approval and there is nobody to ask, so it was not made and will not be. ${why}`;
  const error = new LeashError('approval_required', 'nobody-to-ask', message.trim(), { ...ended });
  return failed(operation, error, ended.chain);
}

/** Takes a request that the keeper has as far as it goes now: past the owner, and up to its receipt. */
async function follow(turn: Turn, request: OpenRequest, first: Payment): Promise<Envelope<Payment>> {
  const { id, operation } = request;
  let payment = first;
  for (let round = 0; round <= maxQuestions && isUnderWay(payment.status); round++) {
    const before = payment;
    if (before.status === 'awaiting_approval') {
      await decide(round < maxQuestions ? turn : { ...turn, ask: undefined }, id, before);
    } else {
      const reply = await call(turn.keeper, 'payment_wait', { id, wait: receiptWaitSeconds }, turn.signal);
      if (reply.ok) return verdict(operation, reply.data);
    }
    const now = await lookUpRequest(turn.keeper, id);
    if (now === 'absent' || isLeashError(now)) {
      return before.status === 'pending' ? verdict(operation, before) : unknownOutcome(request);
    }
    if (now.status === 'denied' || now.status === 'expired') turn.declined.push(now);
    if (!turn.ask && now.status === 'denied') return nobodyToAsk(request, before, now);
    payment = now;
    if (before.status === 'pending' && now.status === 'pending') break;
  }
  return verdict(operation, payment);
}

/** Shows the keeper's answer, and lets go of the id only when that answer is the last. */
function report(turn: Turn, request: OpenRequest, envelope: Envelope<Payment>): void {
  request.shown = paymentIn(envelope)?.status;
  const unknown = !envelope.ok && envelope.error === 'outcome_unknown';
  forget(turn, request);
  if (unknown || isUnderWay(request.shown)) turn.conversation.open.push(request);
  turn.emit({ type: 'payment', request_id: request.id, envelope });
}

function forget({ conversation }: Turn, request: OpenRequest): void {
  conversation.open = conversation.open.filter(({ id }) => id !== request.id);
}

/** Only the person can allow a repeat, and they are shown the keeper's words for it. */
async function mayRepeat(turn: Turn, admitted: AdmittedCall, message: string): Promise<boolean> {
  const preview = await previewOf(turn.keeper, admitted);
  if (!preview.ok) return false;
  const answer = await askPerson(turn, { kind: 'repeat', description: preview.data.description, message }, turn.signal);
  if (answer?.yes) return true;
  turn.declined.push(preview.data);
  return false;
}

/** A speed-up or a cancellation has no state of its own: what to follow is the request that it acts on. */
async function targetOf({ keeper }: Turn, { name, input }: AdmittedCall): Promise<string | undefined> {
  if (!name.startsWith('tx_')) return undefined;
  const found = await lookUpRequest(keeper, String(input.id));
  return found === 'absent' || isLeashError(found) ? undefined : found.request_id;
}

/** Makes one payment. `beforeCall` is given what the model should be told if this process dies during it. */
export async function pay(
  turn: Turn,
  admitted: AdmittedCall,
  beforeCall: (meanwhile: Envelope<Payment>) => void,
): Promise<Envelope<Payment>> {
  const { name, input } = admitted;
  const request_id = await turn.requests.mintId();
  const target = await targetOf(turn, admitted);
  const request: OpenRequest = { id: target ?? request_id, operation: name };
  turn.conversation.open.push(request);
  beforeCall(unknownOutcome(request));
  turn.save();

  // No signal: hanging up would not stop the keeper, only lose its answer.
  const submit = (extra: object = {}): Promise<Envelope<Payment>> =>
    call(turn.keeper, name as 'send', { ...input, ...extra, request_id, wait: 0 } as never);
  let envelope = await submit();
  if (!envelope.ok && envelope.error === 'possible_duplicate') {
    // The keeper's advice names a flag that neither the model nor the person has here.
    envelope.message = envelope.message.replace(/(?<=\.) [^.]*allow.repeat[^.]*\.$/, '');
    if (await mayRepeat(turn, admitted, envelope.message)) envelope = await submit({ allow_repeat: true });
  }
  if (!envelope.ok && envelope.error === 'internal_error') envelope = unknownOutcome(request);
  if (target && !envelope.ok && envelope.error !== 'outcome_unknown') {
    // This is no news of the payment itself, which stays open if it was.
    turn.conversation.open = turn.conversation.open.filter((other) => other !== request);
    turn.emit(errorEvent(envelope));
    return envelope;
  }
  const payment = paymentIn(envelope);
  const taken = envelope.ok || envelope.error === 'approval_required';
  if (taken && payment && isUnderWay(payment.status)) envelope = await follow(turn, request, payment);
  if (envelope.ok) envelope.data.outcome ??= payment?.outcome;
  report(turn, request, envelope);
  return envelope;
}

/** Asks the keeper about every stored id. Throws if it cannot say, since going on could pay twice. */
export async function settle(turn: Turn): Promise<void> {
  for (const request of [...turn.conversation.open]) {
    const found = await lookUpRequest(turn.keeper, request.id);
    if (isLeashError(found)) throw found;
    if (found === 'absent') {
      const text = `Request ${request.id} was interrupted before the wallet took it. Nothing was sent.`;
      forget(turn, request);
      turn.emit({ type: 'notice', text });
      turn.conversation.news.push(text);
    } else if (found.status !== 'pending' || request.shown !== 'pending') {
      const envelope = isUnderWay(found.status)
        ? await follow(turn, request, found)
        : verdict(request.operation, found);
      report(turn, request, envelope);
      turn.conversation.news.push(`Request ${request.id} (${found.description}) is now ${request.shown ?? 'unknown'}.`);
    }
    turn.save();
  }
}
