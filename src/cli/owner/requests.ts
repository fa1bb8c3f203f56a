import type { Payment } from '../../catalog/payment.ts';
import { dataOf } from '../../client/owner.ts';
import { invalid, LeashError } from '../../money/errors.ts';
import { quoted } from '../../money/text.ts';
import type { Context } from '../command.ts';
import { tell } from '../prompt.ts';
import { waitingRequest } from '../show/payment.ts';
import { cleaned } from '../show/show.entry.ts';
import { type Flow, serve } from './serve.ts';

/** Agents choose their own request ids, so one counts only if it is no approval's id and no other agent's too. */
async function findWaiting(context: Context): Promise<Payment> {
  const id = context.input.id as string;
  const { requests } = dataOf(await serve(context, 'requests_list', {}));
  const exact = requests.filter((one) => one.approval_id === id);
  const matches = exact.length > 0 ? exact : requests.filter((one) => one.request_id === id);
  if (matches.length > 1) {
    const choices = matches.map((one) => `${one.approval_id} (${one.agent})`).join(', ');
    throw invalid('ambiguous-id', `Several agents wait under ${quoted(id)}. Give the approval id: ${choices}.`);
  }
  if (matches[0]) return matches[0];
  const message = `Nothing waits under ${quoted(id)}; it may be answered or expired. \`leash requests list\` shows what does.`;
  throw new LeashError('not_found', 'not-waiting', message);
}

export const allowRequest: Flow = async (context) => {
  const request = await findWaiting(context);
  const { remember } = context.input;
  tell(waitingRequest(cleaned(request)).join('\n'));
  if (remember) tell(`The payee also joins the book as ${quoted(`${remember}`)}, and can be paid again unasked.`);
  return serve(
    context,
    'requests_allow',
    { ...context.input, id: request.approval_id },
    `approve ${request.approval_id}`,
  );
};

export const denyRequest: Flow = async (context) =>
  serve(context, 'requests_deny', { id: (await findWaiting(context)).approval_id });
