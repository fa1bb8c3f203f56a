import { existsSync, readFileSync } from 'node:fs';
import { writeDurably } from '../money/files.ts';
import type { Address } from '../money/token.ts';
import { startAnvil, stopAnvil } from './anvil.ts';
import { anvilRpc } from './anvil-rpc.ts';
import { sandboxFiles } from './files.ts';

export interface SandboxState {
  version: 1;
  /** Anvil as last started. After a reboot its pid and its port may be another's; its instance id cannot. */
  anvil: { url: string; pid: number; instance: string };
  /** Set once the wallet is funded and has its policy. */
  wallet?: { address: Address; rpcUrl: string };
}

export function readState(home: string): SandboxState | undefined {
  const { state } = sandboxFiles(home);
  return existsSync(state) ? JSON.parse(readFileSync(state, 'utf8')) : undefined;
}

export function saveState(home: string, state: SandboxState): SandboxState {
  writeDurably(sandboxFiles(home).state, `${JSON.stringify(state)}\n`);
  return state;
}

const instanceAt = async (url: string): Promise<string> =>
  (await anvilRpc<{ instanceId: string }>(url, 'anvil_metadata')).instanceId;

export async function chainIsRunning({ anvil }: SandboxState): Promise<boolean> {
  return (await instanceAt(anvil.url).catch(() => undefined)) === anvil.instance;
}

/** Starts the chain where it left off, on its old port if that is free. */
export async function startChain(home: string, before?: SandboxState): Promise<SandboxState> {
  const options = { distDir: __dirname, stateDir: sandboxFiles(home).chain };
  const { url, pid, stop } = await (before
    ? startAnvil({ ...options, port: Number(new URL(before.anvil.url).port) }).catch(() => startAnvil(options))
    : startAnvil(options));
  try {
    return saveState(home, { ...before, version: 1, anvil: { url, pid, instance: await instanceAt(url) } });
  } catch (thrown) {
    await stop();
    throw thrown;
  }
}

export async function stopChain(state: SandboxState): Promise<boolean> {
  const running = await chainIsRunning(state);
  if (running) await stopAnvil(state.anvil);
  return running;
}
