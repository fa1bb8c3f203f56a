import { join, resolve } from 'node:path';
import type { Failure } from '../money/errors.ts';

// How a client and a keeper find and talk to each other: `POST /v1/<operation>` with a `Call` as JSON and an
// agent's token as a bearer. The answer is an envelope. `/v1/hello` answers with a `Hello`.

export interface Call {
  input: unknown;
  /** The owner's; accepted only on the local socket. */
  passphrase?: string;
  /** With the passphrase: leave the policy's rules out of this write. */
  policy_bypass?: boolean;
}

/** What `unlock` writes to a new keeper's stdin, so that no secret is in an argument or a variable. */
export interface KeeperStart {
  home: string;
  passphrase: string;
  /** Serve agents over TCP too. Off loopback this takes `tls`, the paths of a certificate and its key. */
  listen?: { host: string; port: number; tls?: { cert: string; key: string } };
  /** Where the passphrase was read from, for `doctor`. */
  passphraseFile?: string;
}

/** The one line that a new keeper answers on stdout. */
export type KeeperStarted = { ok: true; pid: number; url?: string; frozen?: string } | ({ ok: false } & Failure);

/** The caller who has no token. */
export const localAgent = 'local';

/** The wallet's own agent. */
export const builtinAgent = 'leash';

export interface HomeFiles {
  home: string;
  vault: string;
  ledger: string;
  policy: string;
  lock: string;
  log: string;
  socket: string;
}

const maxSocketPathBytes = 100;

export function homeFiles(folder: string): HomeFiles {
  const home = resolve(folder);
  const socket = join(home, 'keeper.sock');
  return {
    home,
    vault: join(home, 'vault.json'),
    ledger: join(home, 'ledger.db'),
    policy: join(home, 'policy.yaml'),
    lock: join(home, 'keeper.lock'),
    log: join(home, 'keeper.log'),
    socket: Buffer.byteLength(socket) <= maxSocketPathBytes ? socket : join(shortFolderFor(home), 'keeper.sock'),
  };
}

/** A deep home's socket lives in /tmp. Both ends check that the folder is the user's own and private. */
function shortFolderFor(home: string): string {
  const digest = process.getBuiltinModule('node:crypto').createHash('sha256').update(home).digest('hex');
  return `/tmp/leash-${process.getuid?.()}-${digest.slice(0, 24)}`;
}

/** Whether the socket's folder is one that nobody else could have put a listener in. */
export function socketIsPrivate({ home, socket }: HomeFiles): boolean {
  if (socket.startsWith(`${home}/`)) return true;
  const folder = process.getBuiltinModule('node:fs').lstatSync(join(socket, '..'), { throwIfNoEntry: false });
  return folder?.isDirectory() === true && folder.uid === process.getuid?.() && (folder.mode & 0o077) === 0;
}

export function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || host === '[::1]' || /^127(\.\d{1,3}){3}$/.test(host);
}
