import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { isAnvilRunning } from '../src/sandbox/anvil.ts';
import type { Sandbox } from '../src/sandbox/sandbox.entry.ts';
import { distDir, startChain } from './support/chain.ts';
import { openTerminal } from './support/terminal.ts';
import { runCli } from './support/wallet.ts';

const scratch = mkdtempSync(join(tmpdir(), 'leash-box-'));
const base = join(scratch, 'home');
const leash = async (line, home = base) => (await runCli([...line.split(' '), '--json'], { LEASH_HOME: home })).json;
afterAll(async () => {
  await leash('sandbox down');
  rmSync(scratch, { recursive: true });
});

const usdc = async () => (await leash('--sandbox balance USDC')).data.balances[0].available;
const pay = 'send @alice 5 --token USDC --broadcast --yes --request-id one';
let sandbox: Sandbox;

test('two ups at once give one funded, ordinary wallet', async () => {
  const [first, second] = await Promise.all([leash('sandbox up'), leash('sandbox up')]);
  sandbox = first.data;
  expect({ ...second.data, created: sandbox.created }).toEqual(sandbox);
  expect(Object.keys(sandbox.tokens).sort()).toEqual(['USDC', 'WBTC', 'WETH']);
  expect(statSync(sandbox.passphrase_file).mode & 0o777).toBe(0o600);
  expect((await leash(pay, sandbox.home)).data.status).toBe('confirmed');
  expect((await leash('book remove bob', sandbox.home)).error).toBe('tty_required');
  expect((await leash('book remove bob --sandbox')).ok).toBe(true);
  expect((await leash('doctor --sandbox')).ok).toBe(true);
});

test('down stops both, and never a process that has since taken their place', async () => {
  expect((await leash('sandbox down', sandbox.home)).data.stopped).toBe(true);
  expect(await isAnvilRunning(sandbox.rpc_url)).toBe(false);
  expect((await leash('--sandbox balance')).error).toBe('vault_error');

  const other = await startChain();
  onTestFinished(other.stop);
  const file = join(sandbox.home, 'sandbox.json');
  const state = JSON.parse(readFileSync(file, 'utf8'));
  const anvil = { ...state.anvil, url: other.url, pid: other.pid };
  writeFileSync(file, JSON.stringify({ ...state, anvil, wallet: { ...state.wallet, rpcUrl: other.url } }));
  expect((await leash('sandbox down')).data.stopped).toBe(false);
  expect(await isAnvilRunning(other.url)).toBe(true);

  // It carries on where it left off, though its port is taken.
  const resumed = (await leash('sandbox up')).data;
  expect([resumed.address, resumed.rpc_url === other.url]).toEqual([sandbox.address, false]);
  expect((await leash(`--sandbox ${pay}`)).data.outcome).toBe('replayed_idempotent');
  expect(await usdc()).toBe('9995');
});

test('reset starts over, but never deletes a wallet that is not a sandbox', async () => {
  expect((await leash('sandbox reset')).data.address).not.toBe(sandbox.address);
  expect(await usdc()).toBe('10000');

  const vault = join(scratch, 'real', 'sandbox', 'vault.json');
  mkdirSync(join(vault, '..'), { recursive: true });
  writeFileSync(vault, '{}');
  expect((await leash('sandbox reset', join(scratch, 'real'))).reason).toBe('not-a-sandbox');
  expect(existsSync(vault)).toBe(true);
});

test('the demo does what it says and leaves nothing behind', async () => {
  const TMPDIR = mkdtempSync(join(scratch, 'tmp-'));
  const { code, stdout } = await runCli(['sandbox', 'demo'], { TMPDIR, LEASH_HOME: TMPDIR });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/Confirmed[\s\S]*Refused[\s\S]*leash sandbox up/)]);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test('Ctrl-C stops the demo, its chain and its keeper', async () => {
  const TMPDIR = mkdtempSync(join(scratch, 'tmp-'));
  const terminal = openTerminal([process.execPath, join(distDir, 'leash.cjs'), 'sandbox', 'demo'], { env: { TMPDIR } });
  await terminal.waitFor('$ leash');
  const { anvil } = JSON.parse(readFileSync(join(TMPDIR, readdirSync(TMPDIR)[0], 'sandbox', 'sandbox.json'), 'utf8'));
  terminal.type('\x03');
  expect(await terminal.exited).toBe(130);
  expect([await isAnvilRunning(anvil.url), readdirSync(TMPDIR)]).toEqual([false, []]);
});
