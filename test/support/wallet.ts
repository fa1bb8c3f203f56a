// A funded, unlocked wallet on the local chain, served by the built keeper through a fault proxy.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { privateKeyToAddress } from 'viem/accounts';
import { getAddress } from 'viem/utils';
import { stringify } from 'yaml';
import { homeFiles, type KeeperStart } from '../../src/catalog/wire.ts';
import type { ChainConfig } from '../../src/chain/config.ts';
import { post } from '../../src/client/transport.ts';
import { createLedger } from '../../src/ledger/ledger.ts';
import { sandboxChain } from '../../src/sandbox/chain-config.ts';
import type { VaultContents } from '../../src/vault/contents.ts';
import { createVault } from '../../src/vault/vault.ts';
import { type Chain, distDir } from './chain.ts';
import { startProxy } from './proxy.ts';
import type { Json } from './proxy-hooks.ts';
import { until } from './until.ts';

export const passphrase = 'correct horse battery';
export const newAddress = () => getAddress(`0x${randomBytes(20).toString('hex')}`);
export const limits = (perPayment: number | string, perDay = perPayment, total = perDay) => ({
  perPayment,
  perDay,
  total,
});
export const unlimited = limits('unlimited');

export interface WalletOptions {
  /** Over a policy that limits nothing but the payee (`@alice`, `@bob`) and has no repeat window. Null: none. */
  policy?: Json;
  /** Over that policy's rules for the chain; `assets` are merged with the others. */
  rules?: Json;
  /** Whole units; by default 100 ETH and 10,000 USDC. */
  funds?: Parameters<Chain['fund']>[1];
  /** More tokens to pin. */
  tokens?: { symbol: string; address: string; decimals: number }[];
  /** Over the sandbox chain's settings. */
  chain?: Partial<ChainConfig>;
  /** Changes the vault before it is written. */
  vault?: (contents: VaultContents) => void;
  start?: Partial<KeeperStart>;
  /** The keeper talks to the chain with no proxy between. */
  direct?: boolean;
}

export type Wallet = Awaited<ReturnType<typeof startWallet>>;

/** Runs the built CLI. `json` is its one line, when asked for with --json. */
export function runCli(args: string[], env: Record<string, string | undefined>, stdin = '') {
  return new Promise<{ code: number; stdout: string; stderr: string; json: Json }>((resolve) => {
    const options = { env: { PATH: process.env.PATH, ...env } };
    const child = execFile(
      process.execPath,
      [join(distDir, 'leash.cjs'), ...args],
      options,
      (_error, stdout, stderr) => {
        const json = args.includes('--json') && stdout ? JSON.parse(stdout) : undefined;
        resolve({ code: child.exitCode ?? -1, stdout, stderr, json });
      },
    );
    child.stdin?.on('error', () => {}).end(stdin);
  });
}

/** Wallets can share a chain: each has its own key and its own payees. */
export async function startWallet(chain: Chain, options: WalletOptions = {}) {
  const home = mkdtempSync(join(tmpdir(), 'leash-test-'));
  const files = homeFiles(home);
  const passphraseFile = join(home, 'passphrase');
  const privateKey = `0x${randomBytes(32).toString('hex')}` as const;
  const address = privateKeyToAddress(privateKey);
  const [alice, bob] = [newAddress(), newAddress()];
  const proxy = await startProxy(chain.url);
  const config = sandboxChain(chain.deployment, options.direct ? chain.url : proxy.url);
  config.tokens.push(
    ...(options.tokens ?? []).map(({ symbol, address, decimals }) => ({
      symbol,
      address: getAddress(address),
      decimals,
    })),
  );

  const policyText = (policy: Json = {}, rules: Json = {}) => {
    const assets = Object.fromEntries(
      ['ETH', ...config.tokens.map(({ symbol }) => symbol)].map((symbol) => [symbol, unlimited]),
    );
    const sandbox = { fees: unlimited, ...rules, assets: { ...assets, ...rules.assets } };
    const whole = { version: 1, recipients: { alice, bob }, repeatWindow: '0s', chains: { sandbox }, ...policy };
    return stringify(whole, { aliasDuplicateObjects: false });
  };
  const contents: VaultContents = {
    accounts: [{ name: 'main', address, privateKey }],
    ledgerKey: randomBytes(32).toString('hex'),
    policy: options.policy === null ? null : policyText(options.policy, options.rules),
    chains: { sandbox: { ...config, ...options.chain } },
    agents: [],
    protect: [],
    config: { 'default-chain': 'sandbox', 'default-account': 'main' },
  };
  options.vault?.(contents);
  // A cheap key derivation: the vault's header states it, and the keeper treats it like any other.
  createVault(files.vault, passphrase, contents, { N: 1024, r: 8, p: 1 });
  createLedger(files.ledger, contents.ledgerKey);
  writeFileSync(passphraseFile, passphrase, { mode: 0o600 });
  if (contents.policy) writeFileSync(files.policy, contents.policy);

  let keeper: ChildProcess | undefined;
  let stderr = '';
  const call = (name: string, input: Json = {}, token?: string): Promise<Json> =>
    post({ home, token }, name, { input });
  const env = { LEASH_HOME: home, HOME: home };

  const wallet = {
    home,
    files,
    env,
    passphraseFile,
    address,
    privateKey,
    alice,
    bob,
    proxy,
    ledgerKey: contents.ledgerKey,
    /** What the keeper answered when it last started: `pid`, and `url` if it listens. */
    started: undefined as Json,
    policyText,
    stderr: () => stderr,

    /** An agent operation, straight to the keeper. */
    call,
    /** A broadcast, under a new id unless the input has one. */
    write: (name: string, input: Json, token?: string) =>
      call(name, { broadcast: true, request_id: randomUUID(), ...input }, token),
    /** Any operation, with the passphrase. */
    owner: (name: string, input: Json = {}, more = {}): Promise<Json> =>
      post({ home }, name, { input, passphrase, ...more }),
    cli: (args: string[], moreEnv = {}, stdin = '') => runCli(args, { ...env, ...moreEnv }, stdin),

    /** Applies the starting policy with these changes, in place of any earlier ones. */
    async setPolicy(policy: Json = {}, rules: Json = {}) {
      const text = policyText(policy, rules);
      writeFileSync(files.policy, text);
      const applied = await wallet.owner('policy_apply', { text });
      if (!applied.ok) throw new Error(applied.message);
    },

    /** A request's state once it is in a safe block, or over. */
    settled: (id: string, token?: string): Promise<Json> =>
      until(async () => {
        const { data } = await call('payment_status', { id }, token);
        return data?.settled && data;
      }),

    /** The keeper ends with this process, whatever becomes of the test. */
    async unlock(start = options.start, nodeFlags: string[] = []) {
      const program = ['--max-semi-space-size=4', ...nodeFlags, join(distDir, 'keeper.cjs'), '--foreground'];
      const child = spawn(process.execPath, program, { env: {} });
      child.stderr.on('data', (chunk) => (stderr += chunk));
      keeper = child;
      child.stdin.on('error', () => {}).write(`${JSON.stringify({ home, passphrase, ...start })}\n`);
      const [line] = await once(createInterface({ input: child.stdout }), 'line');
      wallet.started = JSON.parse(line);
      if (!wallet.started.ok) throw new Error(wallet.started.message);
    },

    /** `kill -9` */
    async kill() {
      if (keeper?.exitCode === null && keeper.signalCode === null)
        await Promise.all([once(keeper, 'exit'), keeper.kill('SIGKILL')]);
    },

    async restart() {
      await wallet.kill();
      await wallet.unlock();
    },

    async stop() {
      await wallet.kill();
      await proxy.stop();
      rmSync(home, { recursive: true, force: true });
    },
  };
  await Promise.all([chain.fund(address, options.funds ?? { ETH: '100', USDC: '10000' }), wallet.unlock()]);
  return wallet;
}
