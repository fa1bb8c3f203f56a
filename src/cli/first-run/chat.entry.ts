import { isatty } from 'node:tty';
import { type Envelope, failed, succeeded } from '../../catalog/envelope.ts';
import { greet } from '../../chat/engine.ts';
import type { TurnOptions } from '../../chat/events.ts';
import { requireSettings, whereKeyIs } from '../../chat/model/settings.ts';
import { answerOnce, type RunReport, runTask } from '../../chat/one-shot.ts';
import { openSession } from '../../chat/session.ts';
import type { Owner } from '../../chat/terminal/asking.ts';
import { attend } from '../../chat/terminal/attend.ts';
import { chatOnTerminal } from '../../chat/terminal/chat.ts';
import { Keyboard } from '../../chat/terminal/keyboard.ts';
import type { Look } from '../../chat/terminal/lines.ts';
import { Screen } from '../../chat/terminal/screen.ts';
import { verifyAgent } from '../../chat/verify/verify.ts';
import { invalid, LeashError } from '../../money/errors.ts';
import type { Context, Reply } from '../command.ts';
import { passphraseFileOf, readPassphrase } from '../passphrase.ts';
import { needsTerminal } from '../prompt.ts';
import { forSandbox } from '../show/show.entry.ts';
import { done, paint, table } from '../show/style.ts';
import { canAsk } from '../terminal.ts';
import { chooseModel, type ModelInput } from './model.ts';
import { modelLines, readyToChat, readyUnattended } from './ready.ts';

export { readyWallet } from './ready.ts';

const lookFor = ({ connection }: Context): Look => ({
  paint,
  advise: connection.sandbox ? forSandbox : (text) => text,
});

function requireLocal({ connection }: Context): void {
  if (connection.url) {
    throw invalid(
      'agent-is-local',
      "The wallet's own agent runs beside its keeper, not through LEASH_URL. Unset that, or run it there.",
    );
  }
}

/** Runs one turn and prints it as it goes, unless the caller wants JSON. With an `owner`, it can ask. */
async function once(
  context: Context,
  work: (options: TurnOptions) => Promise<Envelope<RunReport>>,
  owner?: Owner,
): Promise<Reply> {
  // A closed pipe ends the process mid-turn, which must not look like success.
  process.exitCode = 1;
  if (context.json) return attend({}, work);
  const screen = new Screen(lookFor(context));
  const keyboard = owner && new Keyboard();
  try {
    // The turn's own failure is the reply, which is printed last and on stderr.
    const reply = await attend({ keyboard, screen, owner }, (options) =>
      work({ ...options, onEvent: (event) => event.type === 'error' || screen.show(event) }),
    );
    if (!reply.ok) return { ...reply, data: undefined };
    return {
      ...reply,
      text: reply.data.replayed ? done('This task had already finished, so nothing was done again.') : '',
    };
  } finally {
    keyboard?.close();
  }
}

export async function talk(given: Context<{ question?: string }>): Promise<Reply | undefined> {
  const { question } = given.input;
  requireLocal(given);
  if (given.json || !canAsk() || !isatty(1)) {
    if (question === undefined) {
      throw needsTerminal(
        'The chat needs a terminal. In a script use `leash "a question"` or `leash task`; `leash --help` lists every command.',
      );
    }
    await readyUnattended(given);
    return once(given, (options) => answerOnce(given.connection, question, options));
  }
  const { context, owner } = await readyToChat(given);
  if (passphraseFileOf(context)) owner.passphrase ??= await readPassphrase(context);
  if (question !== undefined)
    return once(context, (options) => answerOnce(context.connection, question, options), owner);

  const session = await openSession(context.connection, 'terminal');
  try {
    const { default_chain, frozen } = await greet(context.connection);
    const where = context.connection.sandbox ? 'in the sandbox (play money)' : `on ${default_chain}`;
    process.stdout.write(`\n${paint('bold', 'Leash')} ${where}, with ${session.model}.\n/help for help.\n`);
    const look = lookFor(context);
    if (frozen)
      process.stdout.write(
        `${paint('yellow', look.advise('The wallet is frozen: nothing moves until `leash unfreeze`.'))}\n`,
      );
    await chatOnTerminal(session, look, owner);
  } finally {
    await session.close();
  }
  return undefined;
}

export async function task(context: Context<{ job: string; request_id?: string }>): Promise<Reply> {
  const { job: text, request_id: requestId } = context.input;
  requireLocal(context);
  await readyUnattended(context);
  return once(context, (options) => runTask(context.connection, { text, requestId }, options));
}

export async function model({ name, connection, input, json }: Context<ModelInput>): Promise<Reply> {
  const onlyShow = Object.keys(input).length === 0 && (json || !canAsk());
  const settings = onlyShow ? requireSettings(connection) : await chooseModel(connection, input);
  const { provider, model, base_url, key_ref } = settings;
  const data = {
    provider,
    model,
    base_url,
    key_store: key_ref?.store ?? null,
    key_place: whereKeyIs(connection, settings),
  };
  return { ...succeeded(name, data), text: modelLines(connection, settings) };
}

export async function verify({ name, connection }: Context): Promise<Reply> {
  const keeper = await greet(connection).catch(() => undefined);
  const rows = await verifyAgent(keeper?.operations);
  const wrong = rows.filter(({ ok }) => !ok).map(({ capability }) => capability);
  const verdict =
    wrong.length > 0 ? `Not as decided: ${wrong.join(', ')}.` : 'The agent reaches these money tools and nothing else.';
  const lines = [
    ...table(
      ['', 'Capability', 'State', 'Detail'],
      rows.map(({ ok, capability, state, detail }) => [
        ok ? paint('green', '✓') : paint('red', '✗'),
        capability,
        state,
        detail,
      ]),
    ),
    '',
    verdict,
    ...(keeper ? [] : ['With no unlocked wallet to ask, this is the most that any policy could enable.']),
  ];
  const reply =
    wrong.length > 0
      ? failed(name, new LeashError('internal_error', 'floor-broken', verdict, { rows }))
      : succeeded(name, { rows });
  return { ...reply, text: lines.join('\n') };
}
