// One request, every way in: the verdict and the envelope must be the keeper's own.
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { operations } from '../src/catalog/operations.ts';
import { forModel } from '../src/chat/tools.ts';
import { paired, tokenOf } from './support/agents.ts';
import { type Chain, startChain } from './support/chain.ts';
import { mcpOnHttp, mcpOnStdio, startMcpServer } from './support/mcp.ts';
import { calls, startModel } from './support/model.ts';
import { limits, newAddress, startWallet, type Wallet } from './support/wallet.ts';

const token = tokenOf('payer');
let chain: Chain;
let wallet: Wallet;
let surfaces: Record<string, (name: string, input) => Promise<unknown>>;
let stops = [];

function commandLine(name, input) {
  const words = Object.entries(input).flatMap(([field, value]) => {
    if (operations[name].fields[field].positional) return value;
    return [`--${field.replaceAll('_', '-')}`, ...(value === true ? [] : [value])];
  });
  return [...name.split('_'), ...words, ...(input.broadcast ? ['--yes'] : []), '--json'];
}

beforeAll(async () => {
  // No idle blocks, so that fees stand still between the surfaces.
  chain = await startChain({ blockTime: 0 });
  const rules = { assets: { USDC: { ...limits(10, 1000), askAbove: 5 } } };
  wallet = await startWallet(chain, { vault: paired('payer'), rules });
  const env = { ...wallet.env, LEASH_TOKEN: token };
  const [stdio, server, model] = await Promise.all([
    mcpOnStdio('legacy', env),
    startMcpServer(wallet.env),
    startModel(),
  ]);
  const http = await mcpOnHttp('modern', server.url, token);
  stops = [() => stdio.close(), () => http.close(), server.stop, model.close];
  const library = (await import('../dist/library/index.mjs')).openWallet({ home: wallet.home, token });
  const aiTools = await (await import('../dist/library/ai.mjs')).walletTools({ home: wallet.home, token });
  await model.install(wallet.home);
  mkdirSync(join(wallet.home, 'chat'), { recursive: true });
  writeFileSync(join(wallet.home, 'chat/token'), token);

  surfaces = {
    cli: async (name, input) => (await wallet.cli(commandLine(name, input), env)).json,
    stdio: stdio.use,
    http: http.use,
    library: (name, input) => library[name](input),
    aiTools: (name, input) => aiTools[name].execute(input, {}),
    // The chat chooses its own request ids. This is the result that its model is given.
    async chat(name, { request_id, ...input }) {
      model.script(calls(name, input));
      await wallet.cli(['task', 'do it', '--json']);
      return JSON.parse(model.requests.at(-1).messages.findLast(({ role }) => role === 'tool').content);
    },
  };
});
afterAll(() => Promise.all([...stops.map((stop) => stop()), wallet.stop(), chain.stop()]));

const ofOneRequest = /^(request_id|tx_hash|nonce|gas|fee|fee_wei|fee_max|fee_usd|block_number|created_at|settled)$/;

/** Keeps the shape of what differs between any two requests, and drops its value. */
const comparable = (envelope, isWrite) =>
  JSON.parse(JSON.stringify(envelope), (key, value) => (isWrite && ofOneRequest.test(key) ? typeof value : value));

/** The chat hides from its model what only scripts use. */
const inChat = (envelope) => JSON.parse(forModel(envelope));

const usdc = (amount, more = {}) => ({ to: '@alice', amount, token: 'USDC', ...more });
const forReal = { broadcast: true };

test.each([
  ['a read', 'balance', { asset: 'USDC' }, { ok: true }],
  ['an unknown id', 'payment_status', { id: 'never' }, { error: 'not_found' }],
  ['a preview', 'send', usdc('1.5'), { data: { phase: 'preview', amount_wei: '1500000' } }],
  ['a malformed amount', 'send', usdc('1e3'), { reason: 'bad-amount' }],
  ['too many decimals', 'send', usdc('1.0000005', forReal), { error: 'validation_error' }],
  ['a stranger', 'send', usdc('1', { ...forReal, to: newAddress() }), { error: 'policy_block' }],
  ['a limit', 'send', usdc('11', forReal), { reason: expect.stringMatching(/^per-payment-exceeded/) }],
  ['more than there is', 'send', { to: '@alice', amount: '500', ...forReal }, { error: 'insufficient_funds' }],
  ['a payment', 'send', usdc('1', forReal), { data: { status: 'confirmed', outcome: 'broadcast' } }],
])('%s', async (_, name, input, verdict) => {
  const withId = () => ({ ...input, ...(input.broadcast && { request_id: randomUUID() }) });
  const before = await chain.balanceOf(wallet.alice, 'USDC');
  const expected = await wallet.call(name, withId(), token);
  expect(expected).toMatchObject(verdict);
  for (const [surface, ask] of Object.entries(surfaces)) {
    const wanted = surface === 'chat' ? inChat(expected) : expected;
    const got = await ask(name, withId());
    expect.soft(comparable(got, input.broadcast), surface).toEqual(comparable(wanted, input.broadcast));
  }
  const payments = expected.data?.status === 'confirmed' ? Object.keys(surfaces).length + 1 : 0;
  expect((await chain.balanceOf(wallet.alice, 'USDC')) - before).toBe(BigInt(payments) * 1_000_000n);
});

test.each([
  ['a replay', usdc('2'), usdc('2'), { data: { outcome: 'replayed_idempotent' } }],
  ['a changed request', usdc('2'), usdc('3'), { error: 'idempotency_mismatch' }],
  ['a request that waits for the owner', usdc('6'), usdc('6'), { error: 'approval_required' }],
])('%s, under an id from another surface', async (_, first, second, verdict) => {
  const delivery = { ...forReal, request_id: randomUUID() };
  await wallet.call('send', { ...first, ...delivery }, token);
  const expected = await wallet.call('send', { ...second, ...delivery }, token);
  expect(expected).toMatchObject(verdict);
  const { chat, ...withOwnIds } = surfaces;
  for (const [surface, ask] of Object.entries(withOwnIds)) {
    expect(await ask('send', { ...second, ...delivery }), surface).toEqual(expected);
  }
});
