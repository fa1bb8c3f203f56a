// The library and its examples, on the sandbox as a user starts it.
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { calls, startModel } from './support/model.ts';
import { checkout, output } from './support/outside.ts';
import { runCli } from './support/wallet.ts';

const require = createRequire(import.meta.url);
const { openWallet } = require('leash-wallet');
const home = mkdtempSync(join(tmpdir(), 'leash-library-'));
const env = { LEASH_HOME: home, HOME: home, LEASH_SANDBOX: '1' };
const wallet = openWallet({ home, sandbox: true });
beforeAll(async () => expect((await runCli(['sandbox', 'up', '--json'], env)).json).toMatchObject({ ok: true }));
afterEach(() => vi.unstubAllEnvs());
afterAll(async () => {
  await runCli(['sandbox', 'down'], env);
  rmSync(home, { recursive: true });
});

const example = (file, more = {}) =>
  output([process.execPath, join(checkout, 'examples', file)], { env: { ...env, ...more } });

async function usdcSpentBy(action) {
  const balance = async () => BigInt((await wallet.balance({ asset: 'USDC' })).data.balances[0].balance_wei);
  const before = await balance();
  await action();
  return before - (await balance());
}

test('examples/pay.mjs pays once, however often it runs', async () => {
  const spent = await usdcSpentBy(async () => {
    const first = await example('pay.mjs');
    expect(first).toMatch(/^confirmed: 0.25 USDC in 0x[0-9a-f]{64}\n$/);
    expect(await example('pay.mjs')).toBe(first);
  });
  expect(spent).toBe(250_000n);
});

test('examples/ai-agent.mjs lets a model pay, and shows it a refusal', async () => {
  const model = await startModel('openai-compatible');
  onTestFinished(model.close);
  const pay = (amount) =>
    calls('send', { to: '@bob', amount, token: 'USDC', broadcast: true, request_id: 'invoice-18' });
  model.script(pay('500'), pay('0.5'), { text: 'Paid.' });
  const spent = await usdcSpentBy(async () =>
    expect(await example('ai-agent.mjs', { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: model.key })).toBe('Paid.\n'),
  );
  expect(spent).toBe(500_000n);
  expect(JSON.parse(model.requests[1].messages.at(-1).content).error).toBe('policy_block');
});

test('the AI tools load with require too', async () => {
  const tools = await require('leash-wallet/ai').walletTools({ home, sandbox: true });
  expect((await tools.book_list.execute({}, {})).data.recipients).toHaveLength(2);
});

test.each([1n, Number.NaN, 0.1])('the amount %s is refused, with the form that is wanted', async (amount) => {
  expect(await wallet.send({ to: '@alice', amount })).toMatchObject({ reason: 'bad-amount' });
});

test('an option beats the environment, and nothing throws', async () => {
  vi.stubEnv('LEASH_URL', 'not a URL');
  expect((await openWallet({ home: join(home, 'sandbox') }).address()).ok).toBe(true);
  vi.stubEnv('LEASH_TOKEN', 'other');
  expect((await openWallet({ home, tokenFile: join(home, 'none') }).address()).reason).toBe('token-file-unreadable');
});
