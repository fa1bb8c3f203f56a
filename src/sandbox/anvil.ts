import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, mkdtempSync, openSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LeashError } from '../money/errors.ts';
import { anvilRpc } from './anvil-rpc.ts';

export interface AnvilOptions {
  /** The folder that holds the state dump. */
  distDir: string;
  /** With this, anvil outlives the caller and keeps its chain here. Without, it ends with the caller. */
  stateDir?: string;
  /** A free one by default. */
  port?: number;
  /** Seconds between idle blocks (0 for none): 1 by default, 12 with a `stateDir`. Transactions are mined at once. */
  blockTime?: number;
}

export interface Anvil {
  url: string;
  pid: number;
  stop(): Promise<void>;
}

const WAIT_MS = 30_000;

const anvilFailure = (what: string) => new LeashError('rpc_error', 'anvil_failed', `Anvil ${what}`);

/** The binary itself: the npm wrapper would orphan anvil and hide its exit code. */
export function findAnvil(distDir: string): string {
  const name = `@foundry-rs/anvil-${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
  try {
    return createRequire(resolve(distDir, 'leash.cjs')).resolve(`${name}/bin/anvil`);
  } catch {
    throw new LeashError(
      'not_found',
      'anvil_missing',
      `The sandbox needs the optional package ${name}, which is not installed. ` +
        'Install Leash again with --include=optional, on Linux or macOS (x64 or arm64).',
    );
  }
}

/** Starts the sandbox chain on loopback: from its saved state if there is one, else from the dump. */
export async function startAnvil(options: AnvilOptions): Promise<Anvil> {
  // Each save rewrites every block, at about 2 KB apiece, so a chain that may run for days mines and saves slowly.
  const { distDir, stateDir, port = 0, blockTime = stateDir ? 12 : 1 } = options;
  // `safe` trails by one block. Old states stay in memory, or anvil would spill them to disk.
  const flags = ['--port', `${port}`, '--slots-in-an-epoch', '1', '--prune-history', '512'];
  if (blockTime > 0) flags.push('--mixed-mining', '--block-time', `${blockTime}`);
  const stateFile = stateDir && join(stateDir, 'anvil-state.json');
  // Without an interval the state is saved on SIGTERM only.
  if (stateFile) flags.push('--state', stateFile, '--state-interval', '30');
  const resumes = stateFile && existsSync(stateFile);

  const anvil = await spawnAnvil(findAnvil(distDir), flags, stateDir);
  try {
    if (!resumes) {
      const dump = readFileSync(join(distDir, 'sandbox-state.json.gz'));
      await anvilRpc(anvil.url, 'anvil_loadState', `0x${dump.toString('hex')}`);
    }
    await setClock(anvil.url);
    // So that `safe` and `finalized` name blocks whose state can be read.
    await anvilRpc(anvil.url, 'anvil_mine', 3n);
    return anvil;
  } catch (error) {
    await anvil.stop();
    throw error;
  }
}

/** Real time, unless the chain was moved ahead of it: Aave panics when time runs backwards. */
async function setClock(url: string): Promise<void> {
  const head = await anvilRpc<{ timestamp: string }>(url, 'eth_getBlockByNumber', 'latest', false);
  await anvilRpc(url, 'evm_setTime', Math.max(Number(head.timestamp), Math.floor(Date.now() / 1000)));
}

/** Starts an empty anvil, detached when it has a `stateDir` for its log. */
export async function spawnAnvil(binary: string, flags: string[], stateDir?: string): Promise<Anvil> {
  const logDir = stateDir ?? mkdtempSync(join(tmpdir(), 'leash-anvil-'));
  mkdirSync(logDir, { recursive: true, mode: 0o700 });
  const logFile = join(logDir, 'anvil.log');
  const log = openSync(logFile, 'w');
  // The empty environment keeps ANVIL_* and FOUNDRY_* settings out; the cache path keeps anvil out of ~/.foundry.
  const child = spawn(
    binary,
    ['--host', '127.0.0.1', '--no-cors', '--accounts', '0', '--cache-path', logDir, ...flags],
    {
      stdio: ['ignore', log, log],
      detached: stateDir !== undefined,
      env: {},
    },
  );
  closeSync(log);
  try {
    await new Promise((started, failed) => child.once('spawn', started).once('error', failed));
    const pid = child.pid as number;
    child.unref();
    if (!stateDir) endWithThisProcess(child, logDir);
    const url = await listeningUrl(child, logFile);
    await anvilRpc(url, 'anvil_setLoggingEnabled', false);
    return { url, pid, stop: () => stopAnvil({ url, pid }) };
  } catch (error) {
    child.kill('SIGKILL');
    throw error;
  }
}

/** The shell's `read` fails when our end of its pipe closes, which happens however this process dies. */
function endWithThisProcess(child: ChildProcess, logDir: string): void {
  const guard = spawn('/bin/sh', ['-c', 'read _ || kill "$0"; sleep 1; rm -r "$1"', `${child.pid}`, logDir], {
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  guard.unref();
  // A line tells the guard that there is nothing left to kill. Its pause leaves time to read the log.
  child.once('exit', () => guard.stdin.on('error', () => {}).end('\n'));
}

async function listeningUrl(child: ChildProcess, logFile: string): Promise<string> {
  for (const deadline = Date.now() + WAIT_MS; ; await sleep(5)) {
    const hasEnded = child.exitCode !== null || child.signalCode !== null;
    const log = readFileSync(logFile, 'utf8');
    if (hasEnded || Date.now() > deadline) throw anvilFailure(`did not start: ${log.trim().slice(-400)}`);
    const address = /Listening on (127\.0\.0\.1:\d+)\s/.exec(log)?.[1];
    if (address) return `http://${address}`;
  }
}

export async function isAnvilRunning(url: string): Promise<boolean> {
  const version = await anvilRpc<string>(url, 'web3_clientVersion').catch(() => '');
  return String(version).startsWith('anvil');
}

/** Returns once the state is saved. Signals nothing if anvil is gone, since its pid may be another's by now. */
export async function stopAnvil({ url, pid }: Pick<Anvil, 'url' | 'pid'>): Promise<void> {
  if (!(await isAnvilRunning(url))) return;
  process.kill(pid, 'SIGTERM');
  for (const deadline = Date.now() + WAIT_MS; await isAnvilRunning(url); await sleep(10)) {
    if (Date.now() > deadline) throw anvilFailure(`did not stop. Its process id is ${pid}.`);
  }
}
