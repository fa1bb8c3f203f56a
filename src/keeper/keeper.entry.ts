import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { homeFiles, type KeeperStart, type KeeperStarted } from '../catalog/wire.ts';
import { LeashError, toFailure } from '../money/errors.ts';
import { openVault } from '../vault/vault.ts';
import { recordOwnerAction } from './audit.ts';
import { Keeper } from './keeper.ts';
import { takeLock } from './lock.ts';
import { logFault, logTo } from './log.ts';
import { prepareSigner } from './path/signer.ts';
import { startGuards } from './protect/guard.ts';
import { listenForAgents, listenOnSocket, refusePlainOffLoopback } from './serve/listen.ts';
import { startTending } from './watch/tend.ts';
import { startWebhook } from './webhook.ts';

// Without a listener of ours, this signal would open Node's inspector, and with it the keys, to any local process.
process.on('SIGUSR1', () => {});
process.umask(0o077);
process.on('unhandledRejection', logFault);
process.on('uncaughtException', (thrown) => {
  logFault(thrown);
  process.exit(1);
});
// Whoever started us stops reading once we have answered.
process.stdout.on('error', () => {});

/** The signal may have come before the listener above was in place. */
function refuseInspector(): void {
  if (!process.features.inspector || !process.getBuiltinModule('node:inspector').url()) return;
  throw new LeashError(
    'vault_error',
    'inspector-open',
    'A debugger was attached to the keeper as it started, so it stopped.',
  );
}

async function start(): Promise<KeeperStarted> {
  refuseInspector();
  const lines = createInterface({ input: process.stdin });
  if (process.argv.includes('--foreground')) lines.once('close', () => process.exit(0));
  const [line] = await once(lines, 'line');
  const { passphrase, ...options }: KeeperStart = JSON.parse(line);
  if (options.listen) refusePlainOffLoopback(options.listen);
  const files = homeFiles(options.home);
  chmodSync(files.home, 0o700);
  logTo(files.log);
  takeLock(files.lock, () => process.exit(1));
  const opening = openVault(files.vault, passphrase);
  prepareSigner();
  const vault = await opening;
  refuseInspector();

  const keeper = new Keeper(files, vault, options);
  recordOwnerAction(keeper, 'unlock', { version: LEASH_VERSION });
  const url = options.listen && (await listenForAgents(keeper, options.listen));
  startWebhook(keeper);
  startTending(keeper);
  startGuards(keeper);
  const server = await listenOnSocket(keeper);
  // Everything is on disk already, so stopping takes no more than a crash does. The pause lets `lock` be answered.
  const stop = (): void => {
    server.close();
    setTimeout(() => process.exit(0), 10);
  };
  keeper.once('stop', stop);
  process.once('SIGTERM', stop).once('SIGINT', stop);
  return { ok: true, pid: process.pid, url, frozen: keeper.ledger.frozen?.reason };
}

start().then(
  (started) => process.stdout.write(`${JSON.stringify(started)}\n`),
  (thrown) => {
    logFault(thrown);
    process.stdout.write(`${JSON.stringify({ ok: false, ...toFailure(thrown) })}\n`, () => process.exit(1));
  },
);
