// A keeper that agents reach over TCP, as another user or from another host.
import { chmodSync, cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ownerOperations } from '../src/catalog/owner-operations.ts';
import { post } from '../src/client/transport.ts';
import { paired, tokenOf } from './support/agents.ts';
import { makeCertificate } from './support/certificate.ts';
import { type Chain, distDir, startChain } from './support/chain.ts';
import { run } from './support/outside.ts';
import { limits, newAddress, passphrase, runCli, startWallet, type Wallet } from './support/wallet.ts';

const listen = { host: '127.0.0.1', port: 0 };
let chain: Chain;
let wallet: Wallet;
beforeAll(async () => {
  chain = await startChain();
  const rules = { assets: { USDC: limits(10, 1000) } };
  wallet = await startWallet(chain, { vault: paired('payer', 'flooder'), rules, start: { listen } });
});
afterAll(() => Promise.all([wallet.stop(), chain.stop()]));

const remote = (token, name, call = { input: {} }) => post({ home: '', url: wallet.started.url, token }, name, call);
const order = (id, more = {}) => ({
  to: '@alice',
  amount: '1',
  token: 'USDC',
  broadcast: true,
  request_id: id,
  ...more,
});
const payByCli = (id, amount = '1') =>
  `send @alice ${amount} --token USDC --broadcast --yes --request-id ${id} --json`.split(' ');

test('everything needs a token, even a read or a freeze', async () => {
  for (const name of ['hello', 'balance', 'freeze', 'send']) {
    expect(await remote(undefined, name)).toMatchObject({ error: 'unauthorized', reason: 'token-required' });
    expect(await remote('wrong', name)).toMatchObject({ error: 'unauthorized', reason: 'bad-token' });
  }
  expect((await remote(tokenOf('payer'), 'hello')).data).toMatchObject({ agent: 'payer', frozen: null });
});

test("the owner's operations and passphrase are refused, even when it is right", async () => {
  for (const name of Object.keys(ownerOperations)) {
    for (const token of [tokenOf('payer'), undefined]) {
      expect((await remote(token, name, { input: {}, passphrase })).error, name).toBe('unauthorized');
    }
  }
  const stranger = newAddress();
  const bypass = { input: order('bypass', { to: stranger }), passphrase, policy_bypass: true };
  expect((await remote(tokenOf('payer'), 'send', bypass)).reason).toBe('owner-only-locally');
  expect(await chain.balanceOf(stranger, 'USDC')).toBe(0n);
});

test('a large request is refused', async () => {
  const reply = await remote(tokenOf('payer'), 'send', { input: order('large', { memo: 'x'.repeat(140_000) }) });
  expect(reply.reason).toBe('request-too-large');
});

test("one agent's flood is slowed, leaves few rows, and does not hold up another", async () => {
  const entries = async () => (await wallet.owner('audit_verify')).data.entries;
  const before = await entries();
  const reasons = [];
  let paying: Promise<unknown>;
  // By the socket, whose allowance is far larger, the flood gets past the rate limit and to the ledger.
  const ways = [
    (input) => remote(tokenOf('flooder'), 'send', { input }),
    (input) => wallet.call('send', input, tokenOf('flooder')),
  ];
  for (const send of ways) {
    const flood = async () => {
      for (let count = 0; count < 12; count++) {
        const { reason } = await send(order(newAddress(), { to: newAddress() }));
        reasons.push(reason.split(':')[0]);
        if (reason === 'rate-limited') paying ??= remote(tokenOf('payer'), 'send', { input: order('in-flood') });
      }
    };
    // However slow the machine, the flood goes on until it has met the limit.
    do await Promise.all(Array.from({ length: 40 }, flood));
    while (!paying && reasons.length < 5000);
  }
  expect(new Set(reasons)).toEqual(new Set(['recipient-not-in-allowlist', 'rate-limited']));
  expect(await paying).toMatchObject({ data: { status: 'confirmed' } });
  expect(reasons.filter((reason) => reason !== 'rate-limited').length).toBeGreaterThan(600);
  expect((await entries()) - before).toBeLessThan(330);
});

test.runIf(process.getuid() === 0)('a second user can pay, but can read and change nothing', async () => {
  const nobody = { uid: 65534, gid: 65534 };
  const folder = mkdtempSync(join(tmpdir(), 'leash-nobody-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  chmodSync(folder, 0o755);
  cpSync(distDir, join(folder, 'dist'), {
    recursive: true,
    filter: (path) => !/types|sandbox-/.test(path.slice(distDir.length)),
  });
  const env = { HOME: folder, LEASH_URL: wallet.started.url, LEASH_TOKEN: tokenOf('payer') };
  const asNobody = (command, more = {}) => run(command, { ...nobody, cwd: folder, env: { ...env, ...more } });
  const leash = async (args, more) =>
    JSON.parse((await asNobody([process.execPath, 'dist/leash.cjs', ...args], more)).stdout);

  const before = await chain.balanceOf(wallet.alice, 'USDC');
  expect((await leash(payByCli('second-user'))).data.status).toBe('confirmed');
  expect((await leash(payByCli('too-much', '11'))).error).toBe('policy_block');
  expect((await chain.balanceOf(wallet.alice, 'USDC')) - before).toBe(1_000_000n);

  const { vault, ledger, policy } = wallet.files;
  const paths = [vault, ledger, policy, wallet.passphraseFile];
  const attempts = [...paths.flatMap((path) => [`cat ${path}`, `echo >> ${path}`, `rm ${path}`]), `ls ${wallet.home}`];
  for (const attempt of attempts) {
    expect((await asNobody(['sh', '-c', attempt], { LC_ALL: 'C' })).stderr, attempt).toContain('Permission denied');
  }
  expect((await asNobody(['sh', '-c', `kill -0 ${wallet.started.pid}`])).code).not.toBe(0);
  await leash(['lock', '--json'], wallet.env);
  expect((await leash(['requests', 'list', '--json'], wallet.env)).ok).toBe(false);
  expect((await wallet.call('policy_show')).data).toMatchObject({ state: 'applied', frozen: null });
});

test('plain HTTP off loopback is refused by the command, the keeper and the client, before any socket', async () => {
  const url = wallet.started.url.replace('127.0.0.1', '0.0.0.0');
  expect((await post({ home: '', url }, 'hello', { input: {} })).reason).toBe('insecure-url');
  await wallet.kill();
  const unlock = await wallet.cli([
    'unlock',
    '--listen',
    '0.0.0.0:0',
    '--passphrase-file',
    wallet.passphraseFile,
    '--json',
  ]);
  expect(unlock.json.reason).toBe('tls-required');
  await expect(wallet.unlock({ listen: { host: '0.0.0.0', port: 0 } })).rejects.toThrow('in the clear');
});

test('over TLS a client pays only if it trusts the certificate', async () => {
  const tls = makeCertificate(wallet.home);
  await wallet.kill();
  await wallet.unlock({ listen: { ...listen, tls } });
  const env = { LEASH_HOME: join(wallet.home, 'none'), LEASH_URL: wallet.started.url, LEASH_TOKEN: tokenOf('payer') };
  expect(env.LEASH_URL).toMatch(/^https:/);
  expect((await runCli(payByCli('tls'), env)).json.reason).toBe('keeper-unreachable');
  const paid = await runCli(payByCli('tls'), { ...env, NODE_EXTRA_CA_CERTS: tls.cert });
  expect(paid.json.data).toMatchObject({ status: 'confirmed', outcome: 'broadcast' });
});
