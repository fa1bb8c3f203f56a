import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { homeFiles } from '../catalog/wire.ts';
import { hello } from '../client/agent.ts';
import { baseHome, sandboxHome } from '../client/connection.ts';
import { lockWallet } from '../client/lock.ts';
import { dataOf, ownerCall } from '../client/owner.ts';
import { LeashError } from '../money/errors.ts';
import { writeDurably } from '../money/files.ts';
import type { Address } from '../money/token.ts';
import { initWallet, startKeeper } from '../setup/setup.entry.ts';
import { openVault } from '../vault/vault.ts';
import { fundAddress } from './anvil-rpc.ts';
import { sandboxChain } from './chain-config.ts';
import { type Deployment, readDeployment } from './deployment.ts';
import { sandboxFiles } from './files.ts';
import { chainIsRunning, readState, type SandboxState, saveState, startChain, stopChain } from './local-chain.ts';
import { sandboxPolicy } from './starter-policy.ts';
import { inTurn } from './turn.ts';

export interface Sandbox {
  home: string;
  rpc_url: string;
  address: Address;
  passphrase_file: string;
  tokens: Record<string, Address>;
  contracts: Deployment['contracts'];
  /** False when it carries on from an earlier run. */
  created: boolean;
}

const funds = { ETH: 100n * 10n ** 18n, USDC: 10_000n * 10n ** 6n };

/** LEASH_HOME may already point at the sandbox's own folder. */
const findHome = (): string => (existsSync(sandboxFiles(baseHome()).state) ? baseHome() : sandboxHome());

async function stop(home: string): Promise<boolean> {
  const state = readState(home);
  if (!state) return false;
  const locked = await lockWallet({ home });
  return (await stopChain(state)) || locked.ok;
}

/** Only a folder that `up` made is ever deleted: a real wallet could have been put here. */
async function erase(home: string): Promise<void> {
  if (!readState(home) && existsSync(homeFiles(home).vault)) {
    const message = `${home} holds a wallet that is not a sandbox, so it is left alone. Move it, or set LEASH_HOME.`;
    throw new LeashError('vault_error', 'not-a-sandbox', message);
  }
  await stop(home);
  rmSync(readState(home) ? home : sandboxFiles(home).chain, { recursive: true, force: true });
}

async function create(home: string): Promise<SandboxState> {
  await erase(home);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const state = await startChain(home);
  const { url } = state.anvil;
  const deployment = readDeployment(__dirname);
  const passphrase = randomBytes(24).toString('base64url');
  const passphraseFile = sandboxFiles(home).passphrase;
  writeDurably(passphraseFile, `${passphrase}\n`);
  const chains = { sandbox: sandboxChain(deployment, url) };
  const { address } = await initWallet({ home, passphrase, chain: 'sandbox', chains });
  writeDurably(homeFiles(home).policy, sandboxPolicy);
  await Promise.all([fundAddress(url, deployment, address, funds), startKeeper({ home, passphrase, passphraseFile })]);
  dataOf(await ownerCall({ home }, 'policy_apply', { text: sandboxPolicy }, passphrase));
  return saveState(home, { ...state, wallet: { address, rpcUrl: url } });
}

async function resume(home: string, before: SandboxState): Promise<SandboxState> {
  const { passphrase: passphraseFile, chain } = sandboxFiles(home);
  const passphrase = readFileSync(passphraseFile, 'utf8').trim();
  const running = await chainIsRunning(before);
  if (!running && !(existsSync(chain) && readdirSync(chain).some((name) => name.endsWith('.json')))) {
    const message = 'The sandbox chain was stopped before it was saved. Start over with `leash sandbox reset`.';
    throw new LeashError('rpc_error', 'sandbox-chain-lost', message);
  }
  let state = running ? before : await startChain(home, before);
  const { url } = state.anvil;
  if (state.wallet && state.wallet.rpcUrl !== url) {
    // The old port is another program's now, so the keeper must not run until it has the new one.
    await lockWallet({ home });
    (await openVault(homeFiles(home).vault, passphrase)).update((draft) => {
      draft.chains.sandbox = { ...draft.chains.sandbox, rpc: [url] };
    });
    state = saveState(home, { ...state, wallet: { ...state.wallet, rpcUrl: url } });
  }
  if (!(await hello({ home })).ok) await startKeeper({ home, passphrase, passphraseFile });
  return state;
}

/** Starts whichever of the chain and the keeper is not running. With `reset`, from scratch. */
export function sandboxUp({ reset = false } = {}): Promise<Sandbox> {
  const home = findHome();
  return inTurn(home, async () => {
    const before = readState(home);
    const carriesOn = before?.wallet !== undefined && !reset;
    const { anvil, wallet } = await (carriesOn ? resume(home, before) : create(home)).catch(async (thrown) => {
      await stop(home);
      throw thrown;
    });
    const { tokens, contracts } = readDeployment(__dirname);
    return {
      home,
      rpc_url: anvil.url,
      address: wallet?.address as Address,
      passphrase_file: sandboxFiles(home).passphrase,
      tokens: Object.fromEntries(Object.entries(tokens).map(([symbol, { address }]) => [symbol, address])),
      contracts,
      created: !carriesOn,
    };
  });
}

/** Stops the keeper and the chain, and keeps both for the next `up`. */
export async function sandboxDown(): Promise<{ home: string; stopped: boolean }> {
  const home = findHome();
  return { home, stopped: existsSync(join(home, '..')) && (await inTurn(home, () => stop(home))) };
}
