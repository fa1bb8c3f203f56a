import { randomBytes } from 'node:crypto';
import { type Envelope, failed, succeeded } from '../catalog/envelope.ts';
import type { Payment } from '../catalog/payment.ts';
import type { Connection } from '../client/connection.ts';
import { type Failure, invalid, LeashError } from '../money/errors.ts';
import { operationOf } from './alike.ts';
import { greet, runTurn, type Thread, turnOn } from './engine.ts';
import type { ChatEvent, TurnOptions } from './events.ts';
import { requireSettings } from './model/settings.ts';
import { settle } from './payments.ts';
import { requestsOf, taskRequests } from './rerun.ts';
import { inRun, settleDeadRuns } from './runs.ts';
import { Score } from './score.ts';
import { claimTask } from './task-record.ts';
import type { Requests } from './turn.ts';
import { verdict } from './verdict.ts';

export interface RunReport {
  /** The model's last words. Only `payments` says what happened. */
  answer: string;
  /** The keeper's envelope for each payment. */
  payments: Envelope<Payment>[];
  request_id?: string;
  /** True when the task had already finished, so no model was asked. */
  replayed?: boolean;
}

function envelopeOf(command: string, report: RunReport, failure?: Failure): Envelope<RunReport> {
  if (!failure) return succeeded(command, report);
  return failed(command, new LeashError(failure.error, failure.reason, failure.message, { ...report }));
}

/** Checks that a run can start, then gives it a thread of its own and a score that follows its events. */
async function run(
  wallet: Connection,
  options: TurnOptions,
  work: (thread: Thread, options: TurnOptions, score: Score) => Promise<Envelope<RunReport>>,
): Promise<Envelope<RunReport>> {
  requireSettings(wallet);
  await greet(wallet);
  const score = new Score();
  const onEvent = (event: ChatEvent): void => {
    if (event.type === 'payment') score.payments.push(event.envelope);
    options.onEvent?.(event);
  };
  const name = randomBytes(8).toString('hex');
  const envelope = await inRun(wallet, name, async (thread) => {
    await settleDeadRuns(wallet, name, options);
    return work(thread, { ...options, onEvent }, score);
  });
  return envelope ?? failed('task', new Error('A fresh lock was held.'));
}

/** Answers one question, apart from the main conversation. */
export function answerOnce(wallet: Connection, text: string, options: TurnOptions): Promise<Envelope<RunReport>> {
  return run(wallet, options, async (thread, scored, score) => {
    // A refused preview is an answer to a question, not a failure.
    const saw: Requests['saw'] = (call, envelope) => Object(call.input).broadcast && score.saw(call, envelope);
    const requests = { ...thread.requests, saw };
    const result = await runTurn({ ...thread, requests }, text, scored);
    return envelopeOf('ask', { answer: result.text, payments: score.payments }, result.failure ?? score.failure());
  });
}

/** Shows what earlier runs of the task did, and tells the model. Whatever still waits for approval is ended. */
async function recall(thread: Thread, taskId: string, options: TurnOptions): Promise<Payment[]> {
  const quiet = turnOn(thread, {});
  const waiting = (await requestsOf(quiet.keeper, taskId)).filter(({ status }) => status === 'awaiting_approval');
  thread.conversation.open = waiting.map(({ request_id = '' }) => ({ id: request_id, operation: 'send' }));
  await settle(quiet);
  const earlier = await requestsOf(quiet.keeper, taskId);
  if (earlier.length > 0) options.onEvent?.({ type: 'notice', text: 'From earlier runs of this task:' });
  for (const payment of earlier) {
    const envelope = verdict(operationOf(payment), { ...payment, outcome: 'replayed_idempotent' });
    options.onEvent?.({ type: 'payment', request_id: payment.request_id ?? '', envelope });
    thread.conversation.news.push(
      `An earlier run of this same job asked for: ${payment.description}. It is ${payment.status}.`,
    );
  }
  if (earlier.length > 0)
    thread.conversation.news.push(
      'Do what is still missing, and only that. A payment that was not made may be asked for again.',
    );
  return earlier;
}

/** Does one job with nobody to ask. Under the same `requestId`, a rerun repeats no payment. */
export async function runTask(
  wallet: Connection,
  task: { text: string; requestId?: string },
  { onEvent, signal }: TurnOptions,
): Promise<Envelope<RunReport>> {
  const { text, requestId } = task;
  if (requestId !== undefined && !/^[\w.:-]{1,100}$/.test(requestId)) {
    throw invalid('bad-request-id', 'A task id is 1 to 100 letters, digits and . _ : -, such as rent-2027-01.');
  }
  return run(wallet, { onEvent, signal }, async (thread, options, score) => {
    const taskId = requestId ?? randomBytes(8).toString('hex');
    const record = requestId === undefined ? undefined : claimTask(wallet, requestId, text);
    try {
      const earlier = await recall(thread, taskId, options);
      const report = { payments: score.payments, request_id: taskId };
      if (record?.answer !== undefined) {
        return envelopeOf('task', { ...report, answer: record.answer, replayed: true }, score.failure());
      }
      const requests = taskRequests(turnOn(thread, {}).keeper, taskId, earlier);
      const result = await runTurn({ ...thread, requests: { ...requests, saw: score.saw } }, text, options);
      const failure = result.failure ?? score.failure();
      if (!failure) record?.finish(result.text);
      return envelopeOf('task', { ...report, answer: result.text }, failure);
    } finally {
      record?.release();
    }
  });
}
