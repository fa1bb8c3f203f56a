import { isatty } from 'node:tty';
import type { Refusal } from '../../catalog/envelope.ts';
import type { Payment } from '../../catalog/payment.ts';
import { isPayment } from '../../client/describe.ts';
import { inert, lookUp } from '../../money/text.ts';
import { type Command, nameOf, type Reply } from '../command.ts';
import { synopsis } from '../usage.ts';
import { agentViews } from './agent.ts';
import { ownerViews } from './owner.ts';
import { payment, sellerReply } from './payment.ts';
import { paint } from './style.ts';
import { wrap } from './wrap.ts';

const views = { ...agentViews, ...ownerViews } as Record<string, (data: unknown) => string[]>;
const usageReasons = /^(unknown-option|missing-field|missing-value|extra-argument)$/;

/** Any string in a reply may hold a stranger's text, so all are made inert before a view sees them. */
export function cleaned<Data>(data: Data): Data {
  return JSON.parse(JSON.stringify(data), (_, value) => (typeof value === 'string' ? inert(value, 2000) : value));
}

/** The result of an operation, for people. */
export function render(name: string, raw: unknown): string {
  const data = cleaned(raw);
  const view = isPayment(data) ? () => payment(data) : lookUp(views, name);
  return (view ? view(data) : [JSON.stringify(data, null, 2)]).join('\n');
}

function failure({ error, reason, message, data }: Refusal, command?: Command): string {
  const lines = isPayment(data)
    ? payment({ ...data, reason: data.status === 'awaiting_approval' ? undefined : reason }, message)
    : [
        `${paint('red', error === 'policy_block' ? 'Refused:' : error === 'aborted' ? 'Stopped:' : 'Error:')} ${message}`,
      ];
  if (reason === 'sweep-incomplete') lines.unshift(render('sweep', data));
  else if (!isPayment(data) && error === 'policy_block') lines.push(`  ${paint('dim', 'Reason')}  ${reason}`);
  const suggested = data?.suggested_command;
  if (typeof suggested === 'string' && !message.includes(suggested)) lines.push(`Try:  ${suggested}`);
  if (command?.words && usageReasons.test(reason)) {
    lines.push(paint('dim', `Usage: leash ${synopsis(command)} [options]; --help lists them.`));
  }
  return lines.join('\n');
}

function nextStep(data: unknown): string {
  if (!isPayment(data)) return '';
  if (data.phase === 'preview') return `\n${paint('dim', 'Nothing was sent. Add --broadcast to send it.')}`;
  const id = /^\w[\w.:-]*$/.test(data.request_id ?? '') ? data.request_id : data.tx_hash;
  return data.status === 'pending' && id
    ? `\nNot in a block yet. Follow it with \`leash payment wait ${inert(id)}\`.`
    : '';
}

/** Advice that left out --sandbox would be about the real wallet. In a table, `leash` is an agent's name. */
export const forSandbox = (text: string): string =>
  text.replace(/(`| {2})leash (?! |sandbox|--sandbox)/g, '$1leash --sandbox ');

/** Prints a reply for people: a result on stdout, a failure on stderr. */
export async function show(reply: Reply, command: Command | undefined, sandboxFlag: boolean): Promise<void> {
  const name = command ? nameOf(command) : '';
  const text =
    reply.text ?? (reply.ok ? render(name, reply.data) + nextStep(reply.data) : failure(cleaned(reply), command));
  const { response } = Object(reply.data) as Partial<Payment>;
  const stream = reply.ok || reply.text ? process.stdout : process.stderr;
  const scoped = sandboxFlag ? forSandbox(text) : text;
  // A surface's own text may be a script or a configuration, which must stay as it is.
  const isProse = reply.text === undefined || command?.group === 'owner';
  const lines = [isProse ? wrap(scoped, stream.columns) : scoped, ...(response ? sellerReply(response) : [])];
  if (reply.ok && name === 'address' && !reply.text && isatty(1)) {
    lines.unshift((await import('./qr.entry.ts')).qrCode((reply.data as { address: string }).address));
  }
  if (text) stream.write(`${lines.join('\n')}\n`);
}
