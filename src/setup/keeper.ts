import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { homeFiles, type KeeperStart, type KeeperStarted } from '../catalog/wire.ts';
import { LeashError, raise } from '../money/errors.ts';
import { readSealed } from '../vault/sealed.ts';

type Keeper = ChildProcessByStdio<Writable, Readable, null>;
type Running = Extract<KeeperStarted, { ok: true }>;

const startTimeoutMs = 120_000;

async function firstAnswer(keeper: Keeper, log: string): Promise<KeeperStarted> {
  const timer = setTimeout(() => keeper.kill('SIGKILL'), startTimeoutMs);
  try {
    for await (const line of createInterface({ input: keeper.stdout })) return JSON.parse(line);
  } finally {
    clearTimeout(timer);
    keeper.stdout.destroy();
  }
  throw new LeashError('vault_error', 'keeper-did-not-start', `The keeper stopped before it was ready. See ${log}.`);
}

/** Keeps this process alive for as long as the keeper is, and lets a service manager stop both. */
function stayAttached(keeper: Keeper): void {
  const signals = ['SIGTERM', 'SIGINT'] as const;
  const forward = (signal: NodeJS.Signals): boolean => keeper.kill(signal);
  for (const signal of signals) process.on(signal, forward);
  keeper.once('exit', (code) => {
    for (const signal of signals) process.off(signal, forward);
    if (code !== 0) process.exitCode = code ?? 1;
  });
}

/** Starts the keeper and waits until it serves. In the foreground it also stops when this process dies. */
export async function startKeeper(start: KeeperStart, options: { foreground?: boolean } = {}): Promise<Running> {
  const files = homeFiles(start.home);
  readSealed(files.vault);
  const { NODE_EXTRA_CA_CERTS } = process.env;
  const program = ['--max-semi-space-size=4', join(__dirname, 'keeper.cjs')];
  const keeper = spawn(process.execPath, options.foreground ? [...program, '--foreground'] : program, {
    cwd: files.home,
    detached: true,
    // Nothing is inherited: NODE_OPTIONS alone could load code into the process that holds the keys.
    env: NODE_EXTRA_CA_CERTS ? { NODE_EXTRA_CA_CERTS: resolve(NODE_EXTRA_CA_CERTS) } : {},
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  // A keeper that cannot be spawned, or dies early, shows as the end of its output.
  keeper.on('error', () => keeper.stdout.push(null));
  keeper.stdin.on('error', () => {});
  keeper.stdin.write(`${JSON.stringify(withAbsolutePaths(start))}\n`);
  if (options.foreground) stayAttached(keeper);
  else keeper.stdin.end();
  const answer = await firstAnswer(keeper, files.log);
  if (!answer.ok) {
    keeper.stdin.end();
    raise(answer);
  }
  if (!options.foreground) keeper.unref();
  return answer;
}

/** The keeper runs in another folder than the command that names these files. */
function withAbsolutePaths({ home, listen, passphraseFile, ...rest }: KeeperStart): KeeperStart {
  const tls = listen?.tls && { cert: resolve(listen.tls.cert), key: resolve(listen.tls.key) };
  return {
    ...rest,
    home: resolve(home),
    listen: listen && { ...listen, tls },
    passphraseFile: passphraseFile && resolve(passphraseFile),
  };
}
