import { setTimeout as sleep } from 'node:timers/promises';
import type { Payment } from '../catalog/payment.ts';
import { ownerCall } from '../client/owner.ts';
import { isLeashError } from '../money/errors.ts';
import type { Answer, Question } from './events.ts';
import type { Turn } from './turn.ts';
import { lookUpRequest } from './verdict.ts';

const maxTries = 3;
const pollMs = 1000;

/** Asks the person. A question that is called off, or that the surface fails to put, has no answer. */
export async function askPerson({ ask }: Turn, question: Question, signal: AbortSignal): Promise<Answer | undefined> {
  if (!ask || signal.aborted) return undefined;
  return new Promise((resolve) => {
    signal.addEventListener('abort', () => resolve(undefined), { once: true });
    ask(question, signal).then(resolve, () => resolve(undefined));
  });
}

/** Returns when the request no longer waits under this approval: it expired, or was answered somewhere else. */
async function whileWaiting(turn: Turn, id: string, approvalId: string, signal: AbortSignal): Promise<void> {
  for (;;) {
    await sleep(pollMs, undefined, { signal });
    const now = await lookUpRequest(turn.keeper, id);
    if (now === 'absent' || isLeashError(now)) return;
    if (now.status !== 'awaiting_approval' || now.approval_id !== approvalId) return;
  }
}

/** Puts a waiting request to the owner. Anything but an accepted yes ends it, so that it is not made later. */
export async function decide(turn: Turn, id: string, payment: Payment): Promise<void> {
  const { approval_id = '', description, approval_reasons: reasons = [] } = payment;
  const over = new AbortController();
  const callOff = (): void => over.abort();
  const signal = AbortSignal.any([turn.signal, over.signal]);
  whileWaiting(turn, id, approval_id, signal).then(callOff, callOff);
  try {
    let problem: string | undefined;
    let answer: Answer | undefined;
    for (let tries = 0; tries < maxTries; tries++) {
      const question: Question = { kind: 'approval', approval_id, description, reasons, payment, problem };
      answer = await askPerson(turn, question, signal);
      if (!answer?.yes) break;
      const reply = await ownerCall(turn.keeper, 'requests_allow', { id: approval_id, wait: 0 }, answer.passphrase);
      // New terms come with a new question, from the caller.
      if (reply.ok || reply.error === 'approval_required') return;
      if (reply.error === 'policy_block') turn.emit({ type: 'notice', text: reply.message });
      if (!['wrong-passphrase', 'passphrase-required'].includes(reply.reason)) break;
      problem = reply.message;
    }
    await ownerCall(turn.keeper, 'requests_deny', { id: approval_id, unanswered: answer?.yes !== false });
  } finally {
    callOff();
  }
}
