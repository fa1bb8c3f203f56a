import { existsSync } from 'node:fs';
import { failed, succeeded } from '../../catalog/envelope.ts';
import { homeFiles, isLoopback, type KeeperStart } from '../../catalog/wire.ts';
import { lockWallet } from '../../client/lock.ts';
import { invalid, LeashError, raise } from '../../money/errors.ts';
import { inert, quoted } from '../../money/text.ts';
import { passphraseFileOf, withPassphrase } from '../passphrase.ts';
import { done, warnings } from '../show/style.ts';
import { whileWaiting } from '../terminal.ts';
import { type Flow, localHello } from './serve.ts';

export const otherVersion = (version: string): string =>
  `A keeper of version ${inert(version, 32)} is running, and this is Leash ${LEASH_VERSION}.`;

export const restart = 'Run `leash lock`, then `leash unlock`.';

/** `PORT`, `HOST:PORT` or `[IPV6]:PORT`. A port alone means loopback. */
export function parseListen(input: { listen?: string; tls_cert?: string; tls_key?: string }): KeeperStart['listen'] {
  const { listen, tls_cert: cert, tls_key: key } = input;
  if ((cert === undefined) !== (key === undefined) || (cert !== undefined && listen === undefined)) {
    throw invalid('bad-tls', '--tls-cert and --tls-key go together, with --listen.');
  }
  if (listen === undefined) return undefined;
  const [, ipv6, name, port] = /^(?:(?:\[([\da-fA-F:.]+)\]|([\w.-]*)):)?(\d{1,5})$/.exec(listen) ?? [];
  if (port === undefined || Number(port) > 65_535) {
    throw invalid('bad-listen', `--listen takes PORT or HOST:PORT, such as 127.0.0.1:4748, not ${quoted(listen)}.`);
  }
  const host = ipv6 || name || '127.0.0.1';
  if (cert !== undefined && key !== undefined) return { host, port: Number(port), tls: { cert, key } };
  if (isLoopback(host)) return { host, port: Number(port) };
  throw invalid('tls-required', 'Plain HTTP is refused off loopback. Give --tls-cert and --tls-key, or use a tunnel.');
}

export const unlock: Flow = async (context) => {
  const { home } = context.connection;
  const listen = parseListen(context.input);
  const foreground = context.input.foreground === true;
  const running = await localHello(context);
  if (running.ok) {
    const { version } = running.data;
    if (version !== LEASH_VERSION)
      throw new LeashError('vault_error', 'other-version', `${otherVersion(version)} ${restart}`);
    if (!listen && !foreground) return { ...succeeded('unlock', { already: true }), text: done('Already unlocked.') };
    throw new LeashError('vault_error', 'already-unlocked', 'A keeper is already running. Run `leash lock` first.');
  }
  if (!existsSync(homeFiles(home).vault)) raise(running);
  const { startKeeper } = await import('../../setup/setup.entry.ts');
  return withPassphrase(context, 'unlock', async (passphrase) => {
    try {
      const start = { home, passphrase, listen, passphraseFile: passphraseFileOf(context) };
      const { pid, url, frozen } = await whileWaiting('Unlocking', startKeeper(start, { foreground }));
      const lines = [
        done(foreground ? 'Unlocked, until this process ends.' : 'Unlocked. `leash lock` stops the keeper.'),
        ...(url ? [`Agents elsewhere reach it with LEASH_URL=${url} and a token from \`leash agent add\`.`] : []),
        ...warnings(frozen ? [`The wallet is frozen: ${inert(frozen, 500)} See \`leash unfreeze\`.`] : []),
      ];
      return { ...succeeded('unlock', { already: false, pid, url, frozen }), text: lines.join('\n') };
    } catch (thrown) {
      return failed('unlock', thrown);
    }
  });
};

export const lock: Flow = async (context) => {
  const reply = await whileWaiting('Locking', lockWallet(context.connection));
  if (reply.ok || reply.reason !== 'wallet-locked') return reply;
  return { ...succeeded('lock', { warnings: [] }), text: done('Already locked.') };
};
