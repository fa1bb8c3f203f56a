import { existsSync } from 'node:fs';
import type { Envelope } from '../catalog/envelope.ts';
import { ownerCall } from '../client/owner.ts';
import { invalid, isLeashError } from '../money/errors.ts';
import { sandboxFiles } from '../sandbox/files.ts';
import type { Context } from './command.ts';
import { ask, declined, readSecretFile, tell } from './prompt.ts';

type Source = Pick<Context, 'connection' | 'passphraseFile'>;

const maxTries = 3;
const otherwise = "This needs the owner's passphrase: run it on a terminal, or give --passphrase-file FILE.";

/** The file that answers for the owner, if any: the one given, or the sandbox's own. */
export function passphraseFileOf({ connection, passphraseFile }: Source): string | undefined {
  const own = sandboxFiles(connection.home).passphrase;
  return passphraseFile ?? (connection.sandbox && existsSync(own) ? own : undefined);
}

/** The owner's passphrase, from the file or the terminal. An empty answer declines. */
export async function readPassphrase(source: Source, question = 'Passphrase: '): Promise<string> {
  const file = passphraseFileOf(source);
  if (file !== undefined) return readSecretFile(file, 'passphrase');
  const typed = await ask(question, { hidden: true, otherwise });
  if (typed === '') throw declined();
  return typed;
}

export async function recordDecline({ connection }: Source, what: string): Promise<void> {
  await ownerCall(connection, 'record_decline', { what: what.slice(0, 500) });
}

/** Runs `attempt` with the passphrase, and asks again after a slip. Declining `what` is noted in the audit log. */
export async function withPassphrase<Reply extends Envelope>(
  source: Source,
  what: string,
  attempt: (passphrase: string) => Promise<Reply>,
  question?: string,
): Promise<Reply> {
  for (let tries = 1; ; tries++) {
    const passphrase = await readPassphrase(source, question).catch(async (thrown) => {
      if (isLeashError(thrown) && thrown.error === 'aborted') await recordDecline(source, what);
      throw thrown;
    });
    const reply = await attempt(passphrase);
    if (reply.ok || reply.reason !== 'wrong-passphrase' || passphraseFileOf(source) || tries === maxTries) return reply;
    tell('That is not the passphrase.');
  }
}

/** Typed twice, since a slip here would lock the owner out. */
export async function askNewPassphrase(check: (passphrase: string) => void, hint = otherwise): Promise<string> {
  for (let tries = 1; ; tries++) {
    const first = await ask('New passphrase: ', { hidden: true, otherwise: hint });
    try {
      check(first);
      if (first === (await ask('The same again: ', { hidden: true }))) return first;
      throw invalid('passphrases-differ', 'The two passphrases differ.');
    } catch (thrown) {
      if (!isLeashError(thrown) || thrown.error === 'aborted' || tries === maxTries) throw thrown;
      tell(thrown.message);
    }
  }
}
