import { existsSync } from 'node:fs';
import { succeeded } from '../../catalog/envelope.ts';
import { homeFiles } from '../../catalog/wire.ts';
import type { Connection } from '../../client/connection.ts';
import { invalid, isLeashError } from '../../money/errors.ts';
import { askForLink, linkLifeMinutes, portFromEnv, serve } from '../../web/server.ts';
import type { Context, Reply } from '../command.ts';
import { passphraseFileOf } from '../passphrase.ts';
import { canAsk } from '../terminal.ts';
import { readyUnattended, readyWallet } from './ready.ts';
import { openWallet } from './wallet.ts';

/** The console is of use without the agent, and its page says what to do about a locked wallet. */
async function ready(context: Context): Promise<Connection> {
  const exists = existsSync(homeFiles(context.connection.home).vault);
  try {
    if (canAsk() && !context.json) return (await readyWallet(context)).context.connection;
    if (exists && context.passphraseFile) await openWallet(context);
    await readyUnattended(context);
  } catch (thrown) {
    const canGoOn =
      isLeashError(thrown) && ['not-paired', 'wallet-locked', 'operation-not-enabled'].includes(thrown.reason);
    if (!canGoOn || !exists) throw thrown;
  }
  return context.connection;
}

export async function web(context: Context): Promise<Reply> {
  if (context.connection.url) {
    throw invalid(
      'console-is-local',
      'The console runs beside its keeper, not through LEASH_URL. Unset that, or run it there.',
    );
  }
  const port = portFromEnv();
  const wallet = await ready(context);
  const file = passphraseFileOf({ connection: wallet });
  const hint = file ? `The page asks for the sandbox's passphrase, which is in ${file}\n` : '';
  const reply = (url: string, started: boolean, last: string): Reply => ({
    ...succeeded(context.name, { url, started }),
    text: `Open this link. It works once, within ${linkLifeMinutes} minutes:\n\n  ${url}\n\n${hint}${last}`,
  });

  const fresh = await askForLink(wallet.home);
  if (fresh) return reply(fresh, false, 'The console was already running.');
  const server = await serve(wallet, port);
  // A payment under way is followed to the keeper's answer first; a second signal ends the process at once.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.once(signal, () => server.close().finally(() => process.exit()));
  return reply(server.link, true, 'Ctrl-C stops the console. Run this command again for a fresh link.');
}
