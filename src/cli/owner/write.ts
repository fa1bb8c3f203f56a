import { randomBytes } from 'node:crypto';
import type { Envelope } from '../../catalog/envelope.ts';
import type { Payment } from '../../catalog/payment.ts';
import { call } from '../../client/agent.ts';
import { callAsOwner } from '../../client/owner.ts';
import { invalid, LeashError } from '../../money/errors.ts';
import { inert } from '../../money/text.ts';
import type { Context, Reply } from '../command.ts';
import { recordDecline, withPassphrase } from '../passphrase.ts';
import { confirm, declined, tell } from '../prompt.ts';
import { render } from '../show/show.entry.ts';
import { warnings } from '../show/style.ts';
import { canAsk, whileWaiting } from '../terminal.ts';
import { requireKeeper } from './serve.ts';
import { keepTo } from './terms.ts';

type Input = Record<string, unknown>;
type Send = (input: Input) => Promise<Envelope<Payment>>;

const maxRounds = 3;

/** Sends as the agent until the passphrase is called for, and as the owner from then on. */
function senderFor(context: Context, policyBypass: boolean): Send {
  const { connection } = context;
  const name = context.name as 'send';
  let known: string | undefined;
  return async (input) => {
    const waitFor = <T>(work: Promise<T>): Promise<T> => whileWaiting(input.broadcast ? 'Sending' : 'Checking', work);
    const asOwner = (passphrase: string) => {
      known = passphrase;
      return waitFor(callAsOwner(connection, name, input as never, { passphrase, policyBypass }));
    };
    if (known !== undefined) return asOwner(known);
    if (!policyBypass && !context.passphraseFile) {
      const reply = await waitFor(call(connection, name, input as never));
      if (reply.ok || reply.reason !== 'token-required' || connection.url) return reply;
      tell('An agent is paired, so a write takes its token or your passphrase.');
    }
    if (connection.url) {
      throw invalid(
        'owner-is-local',
        "The passphrase never goes to LEASH_URL. Run this on the keeper's machine, without it.",
      );
    }
    await requireKeeper(context);
    return withPassphrase(context, `${context.name} as the owner`, asOwner);
  };
}

/** Whether the id already names a request, so that sending it again can only report on that one. */
async function isReplay({ connection, name }: Context, id: unknown): Promise<boolean> {
  if (typeof id !== 'string' || name.startsWith('tx_')) return false;
  const reply = await call(connection, 'payment_status', { id });
  return reply.ok && reply.data.request_id === id && reply.data.status !== 'refused' && reply.data.status !== 'failed';
}

/** Previews and asks, then previews again, because a person can take minutes to answer. */
async function agree(context: Context, send: Send, input: Input): Promise<{ input: Input } | { refusal: Reply }> {
  const preview = () => send({ ...input, broadcast: undefined, request_id: undefined });
  let shown = await preview();
  for (let round = 1; shown.ok; round++) {
    tell(render(context.name, shown.data));
    if (!(await confirm(shown.data.needs_approval ? 'Ask the owner?' : 'Go ahead?'))) {
      await recordDecline(context, shown.data.description);
      throw declined();
    }
    const fresh = await preview();
    const kept = fresh.ok && keepTo(shown.data, fresh.data, input);
    if (kept) return { input: kept };
    if (fresh.ok && round === maxRounds) {
      throw new LeashError('aborted', 'terms-keep-changing', 'The terms keep changing, so nothing was sent.');
    }
    if (fresh.ok) tell('\nThe terms changed while you were deciding.');
    shown = fresh;
  }
  return { refusal: shown };
}

/** A write with a person or the owner's passphrase behind it. */
export async function attendedWrite(context: Context): Promise<Reply> {
  const { yes, policy_bypass, ...given } = context.input;
  if (policy_bypass)
    tell(warnings(['No limit or allowlist applies to this request. It is recorded as yours.']).join(''));
  const send = senderFor(context, policy_bypass === true);
  if (!given.broadcast || !canAsk()) return send(given);

  const agreed =
    yes || (await isReplay(context, given.request_id)) ? { input: given } : await agree(context, send, given);
  if ('refusal' in agreed) return agreed.refusal;
  if (given.request_id !== undefined) return send(agreed.input);
  const id = `cli-${randomBytes(5).toString('hex')}`;
  // A speed-up or a cancellation is part of the request that it names.
  const about = inert(`${given.id ?? id}`);
  const scope = context.connection.sandbox ? '--sandbox ' : '';
  tell(`Request id ${id}. If this is interrupted, \`leash ${scope}payment status ${about}\` says what happened.`);
  return send({ ...agreed.input, request_id: id });
}
