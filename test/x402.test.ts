import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { type Chain, startChain } from './support/chain.ts';
import { mcpOnStdio } from './support/mcp.ts';
import { startOfficialSeller, startSeller } from './support/seller.ts';
import { until } from './support/until.ts';
import { limits, newAddress, startWallet, type Wallet } from './support/wallet.ts';

let chain: Chain;
let tokens: Chain['deployment']['tokens'];
let wallet: Wallet;
let official: Awaited<ReturnType<typeof startOfficialSeller>>;
let seller: Awaited<ReturnType<typeof startSeller>>;
let stranger: typeof seller;
let before: bigint;

const listed = ({ url, payTo }, perPayment = 0.05) => ({ [url]: { payTo, perPayment } });
const setRules = (rules = {}) => wallet.setPolicy({}, { x402: { ...listed(official), ...listed(seller) }, ...rules });
const buy = (input = {}) => wallet.write('x402', { url: `${seller.url}/item`, ...input });
const spent = async () => before - (await chain.balanceOf(wallet.address, 'USDC'));
const left = async () => (await wallet.call('x402', { url: seller.url })).data.budget_left.total;
const status = async (id) => (await wallet.call('payment_status', { id })).data;
const settled = (id) =>
  until(
    async () => {
      await chain.mine();
      const data = await status(id);
      return data.settled && data;
    },
    { intervalMs: 200 },
  );
const onDisk = () =>
  readdirSync(wallet.home)
    .map((name) => join(wallet.home, name))
    .filter((path) => statSync(path).isFile())
    .map((path) => readFileSync(path, 'latin1'))
    .join();

beforeAll(async () => {
  chain = await startChain();
  tokens = chain.deployment.tokens;
  [official, seller, stranger] = await Promise.all(
    [startOfficialSeller, startSeller, startSeller].map((s) => s(chain)),
  );
  // No ETH: the seller pays the gas.
  wallet = await startWallet(chain, { funds: { USDC: '100' } });
});
beforeEach(async () => {
  seller.behave();
  seller.seen.length = 0;
  await setRules();
  before = await chain.balanceOf(wallet.address, 'USDC');
});
afterAll(async () => {
  for (const server of [official, seller, stranger]) server?.stop();
  await wallet?.stop();
  await chain?.stop();
});

describe('an honest seller', () => {
  test('the official middleware is previewed, paid once and settled from the chain', async () => {
    const input = { url: `${official.url}/weather`, request_id: 'weather' };
    const { data: preview } = await wallet.call('x402', input);
    expect(preview).toMatchObject({ phase: 'preview', amount: '0.01', token: 'USDC', to: official.payTo });
    expect(await spent()).toBe(0n);

    const { data } = await buy(input);
    const response = { untrusted: true, status: 200, body: '{"sky":"clear"}', truncated: false };
    expect(data).toMatchObject({ status: 'confirmed', kind: 'x402', amount_wei: '10000', response, warnings: [] });
    const receipt = await chain.rpc('eth_getTransactionReceipt', data.tx_hash);
    expect(Number(receipt.blockNumber)).toBe(data.block_number);
    expect((await status(data.tx_hash)).request_id).toBe('weather');
    expect((await buy(input)).data).toMatchObject({ outcome: 'replayed_idempotent', response });
    expect((await buy({ ...input, url: `${input.url}?x` })).reason).toBe('different-url');
    expect(await chain.balanceOf(official.payTo, 'USDC')).toBe(10_000n);
  });

  test('version 1 is paid through the official facilitator', async () => {
    seller.unpaid = () => ({ status: 402, body: JSON.stringify({ x402Version: 1, accepts: [seller.offerV1] }) });
    expect((await buy()).data).toMatchObject({ status: 'confirmed', response: { body: 'goods' } });
    expect(seller.seen[1].headers).toHaveProperty('x-payment');
    expect(await spent()).toBe(10_000n);
  });

  test('twins under one id pay once, and the same call under new ids pays each time', async () => {
    await wallet.setPolicy({ repeatWindow: '10m' }, { x402: listed(seller) });
    const replies = await Promise.all(['twin', 'twin', 'twin', 'other'].map((request_id) => buy({ request_id })));
    expect(replies.map(({ data }) => data.response.body)).toEqual(Array(4).fill('goods'));
    expect([seller.seen.length, await spent()]).toEqual([4, 20_000n]);
  });

  test('the cheapest offer that the policy accepts is taken', async () => {
    const cheap = { amount: '1' };
    seller.asks(
      { amount: '30000' },
      { ...cheap, payTo: newAddress() },
      { ...cheap, scheme: 'upto' },
      { ...cheap, network: 'eip155:8453' },
      { ...cheap, extra: { name: 'USD Coin', version: '2' } },
      { amount: '20000' },
    );
    expect((await buy({ max: '0.0200009' })).data.status).toBe('confirmed');
    expect(await spent()).toBe(20_000n);
  });

  test('a free resource costs nothing, and a retry does not ask for it again', async () => {
    seller.unpaid = () => ({ status: 200, body: 'gratis' });
    const input = { request_id: 'free', method: 'DELETE', body: 'all' };
    expect((await wallet.call('x402', { ...input, url: seller.url })).data.warnings[0]).toMatch(
      /does not send a DELETE/,
    );
    expect(seller.seen).toEqual([]);
    for (const outcome of ['broadcast', 'replayed_idempotent']) {
      expect((await buy(input)).data).toMatchObject({ outcome, status: 'confirmed', response: { body: 'gratis' } });
    }
    expect(seller.seen).toMatchObject([{ method: 'DELETE', body: 'all' }]);
  });
});

describe('nothing is signed', () => {
  test('for a challenge that is wrong in any part', async () => {
    const extra = { name: 'USDC', version: '2' };
    for (const [changes, reason, input] of [
      [{ amount: '0x2710' }, 'bad-challenge'],
      [{ amount: '50001' }, 'per-payment-exceeded'],
      [{}, 'price-above-max', { max: '0.009999' }],
      [{}, 'price-above-max', { max: '0' }],
      [{ payTo: wallet.alice }, 'payee-mismatch'],
      [{ asset: newAddress() }, 'asset-not-in-policy'],
      [{ asset: tokens.WBTC.address }, 'token-mismatch', { max: '0.01' }],
      [{ network: 'eip155:8453' }, 'wrong-network'],
      [{ scheme: 'upto' }, 'unsupported-scheme'],
      [{ extra: { ...extra, assetTransferMethod: 'permit2' } }, 'unsupported-transfer-method'],
      [{ extra: { ...extra, version: '1' } }, 'domain-mismatch'],
    ]) {
      seller.asks(changes);
      expect(await buy({ request_id: 'picky', ...input })).toMatchObject({ ok: false, reason });
    }
    expect(seller.signatures()).toBe(0);
  });

  test('for a token that lacks EIP-3009, or is not the one that the seller is listed with', async () => {
    for (const token of ['WETH', 'WBTC']) {
      await setRules({ x402: { [seller.url]: { payTo: seller.payTo, token, perPayment: 0.05 } } });
      seller.asks({});
      expect((await buy()).reason).toBe('token-mismatch');
      seller.asks({ asset: tokens[token].address });
      expect((await buy()).reason).toBe('token-lacks-eip3009');
    }
    expect(seller.payments()).toEqual([]);
  });

  test('for an error or a redirect, which leave the id free', async () => {
    for (const [answer, reason] of [
      [{ status: 307, headers: { location: stranger.url } }, 'seller-redirected'],
      [{ status: 404, body: 'no such city' }, 'seller-refused'],
      [{ status: 503 }, 'seller-failed'],
    ]) {
      seller.unpaid = () => answer;
      const response = { untrusted: true, status: answer.status, body: answer.body ?? '' };
      expect(await buy({ request_id: 'later' })).toMatchObject({ ok: false, reason, data: { response } });
    }
    seller.unpaid = () => 'drop';
    expect((await buy({ request_id: 'later' })).reason).toBe('seller-unreachable');
    expect([stranger.seen, seller.signatures()]).toEqual([[], 0]);
    seller.behave();
    expect((await buy({ request_id: 'later' })).data).toMatchObject({ status: 'confirmed', outcome: 'broadcast' });
  });

  test('and nobody is contacted, for an unlisted origin or a bad header', async () => {
    const [ours, theirs] = [seller, stranger].map(({ url }) => new URL(url).host);
    for (const [input, reason] of [
      [{ url: stranger.url }, 'origin-not-in-allowlist'],
      [{ url: `${stranger.url}/${seller.url}` }, 'origin-not-in-allowlist'],
      [{ url: `https://${ours}` }, 'origin-not-in-allowlist'],
      [{ url: `http://${ours}@${theirs}/` }, 'bad-url'],
      [{ headers: ['X-A: 1\r\nX-B: 2'] }, 'bad-header'],
      [{ headers: [`Host: ${theirs}`] }, 'reserved-header'],
    ]) {
      for (const broadcast of [false, true]) expect((await buy({ ...input, broadcast })).reason).toBe(reason);
    }
    expect([...seller.seen, ...stranger.seen]).toEqual([]);
  });

  test('past the budget, however many ask at once', async () => {
    const other = await startWallet(chain, { rules: { x402: listed(seller), assets: { USDC: limits(0.025) } } });
    try {
      const replies = await Promise.all(Array.from({ length: 6 }, () => other.write('x402', { url: seller.url })));
      expect(replies.flatMap(({ reason }) => reason ?? [])).toEqual(Array(4).fill('total-exceeded'));
      expect(seller.signatures()).toBe(2);
    } finally {
      await other.stop();
    }
  });
});

describe('a seller that takes the payment', () => {
  test.each([402, 500, 303, 'drop'])('and answers %s gets only the same signature again', async (how) => {
    const dearer = seller.challenge([seller.offer({ amount: '20000' })]);
    const answer = how === 'drop' ? how : how === 402 ? dearer : { status: how, headers: { location: stranger.url } };
    seller.paid = (payment) => seller.settle(payment).then(() => answer);
    const input = { request_id: `took-${how}` };
    const { data } = await buy(input);
    expect(data.status).toBe('confirmed');
    expect(data.warnings).toEqual([
      expect.stringMatching(/Nothing was delivered.*has taken the payment.*same request id/),
    ]);

    seller.paid = () => ({ status: 200, body: 'late' });
    for (const _ of [1, 2]) expect((await buy(input)).data).toMatchObject({ response: { body: 'late' }, warnings: [] });
    expect([seller.seen.length, seller.signatures(), await spent(), stranger.seen]).toEqual([3, 1, 10_000n, []]);
  });

  test('is paid once when the keeper is killed before the answer', async () => {
    seller.paid = () => 'hang';
    const input = { request_id: 'killed', headers: ['X-Api-Key: k'] };
    const lost = buy(input);
    await until(() => seller.signatures() === 1);
    await wallet.kill();
    expect((await lost).error).toBe('outcome_unknown');
    seller.behave();
    await wallet.unlock();
    // The new keeper delivers by itself.
    const { data } = await wallet.call('payment_wait', { id: 'killed' });
    expect(data).toMatchObject({ status: 'confirmed', response: { body: 'goods' } });
    expect((await buy(input)).data.response.body).toBe('goods');
    expect(seller.seen.map(({ headers }) => headers['x-api-key'])).toEqual(['k', 'k', 'k']);
    expect([seller.signatures(), await spent()]).toEqual([1, 10_000n]);
  });

  test('can still deliver once it is settled, which charges nothing more', async () => {
    await setRules({ assets: { USDC: limits(100) } });
    seller.paid = (payment) => seller.settle(payment).then(() => 'drop');
    // The payment is a fact without the log that names its transaction.
    const showLogs = wallet.proxy.rpcError({ code: -32005, message: 'no' }, { methods: ['eth_getLogs'], times: 1 });
    expect((await buy({ request_id: 'old' })).data.status).toBe('confirmed');
    showLogs();
    expect((await settled('old')).tx_hash).toMatch(/^0x/);
    const budget = await left();
    seller.paid = () => ({ status: 200, body: 'late' });
    expect((await buy({ request_id: 'old' })).data).toMatchObject({ settled: true, response: { body: 'late' } });
    expect([await left(), await spent()]).toEqual([budget, 10_000n]);
  });

  test('in a block that is reorganised away is pending again', async () => {
    seller.paid = () => ({ status: 200, body: 'goods' });
    await buy({ request_id: 'reorg', wait: 0 });
    const becomes = (wanted) => until(async () => (await status('reorg')).status === wanted);
    await chain.pauseMining();
    const settling = seller.settle(seller.payments()[0]);
    await until(async () => Number((await chain.rpc('txpool_status')).pending) > 0);
    await chain.mine();
    await Promise.all([settling, becomes('confirmed')]);
    await chain.reorg(1);
    await becomes('pending');
    await chain.resumeMining();
    await seller.settle(seller.payments()[0]);
    expect([(await settled('reorg')).status, await spent()]).toEqual(['confirmed', 10_000n]);
  });

  test('only later is pending until then, and is not contacted once unlisted', async () => {
    seller.paid = () => ({ status: 500 });
    const input = { request_id: 'slow', wait: 0 };
    expect((await buy(input)).data).toMatchObject({ status: 'pending', warnings: [expect.stringMatching(/HTTP 500/)] });
    await setRules({ x402: listed(official) });
    expect((await buy(input)).data.warnings[1]).toMatch(/not resent.*not a listed seller/);
    expect(seller.seen.length).toBe(2);
    await seller.settle(seller.payments()[0]);
    expect(await settled('slow')).toMatchObject({ status: 'confirmed', tx_hash: expect.any(String) });
  });
});

describe('the owner', () => {
  const asking = { assets: { USDC: { ...limits(100), askAbove: 0.005 } } };
  const ask = async (request_id) => (await buy({ request_id })).data.approval_id;
  const allow = (id) => wallet.owner('requests_allow', { id });

  test('says yes, and the keeper buys it', async () => {
    await setRules(asking);
    const id = await ask('asked');
    expect(seller.signatures()).toBe(0);
    expect((await allow(id)).data).toMatchObject({ status: 'confirmed', response: { body: 'goods' } });
    expect(await spent()).toBe(10_000n);
  });

  test('has not agreed to other terms', async () => {
    const payTo = newAddress();
    for (const [changes, reason, x402 = listed(seller)] of [
      [{ amount: '10001' }, 'awaiting-owner'],
      [{ asset: tokens.WBTC.address }, 'terms-changed'],
      [{ network: 'eip155:8453' }, 'wrong-network'],
      [{ payTo }, 'terms-changed', listed({ ...seller, payTo })],
      [{}, 'origin-not-in-allowlist', listed(official)],
    ]) {
      seller.behave();
      await setRules(asking);
      const id = await ask(`changed-${seller.seen.length}`);
      seller.asks(changes);
      await setRules({ ...asking, x402 });
      expect((await allow(id)).reason).toBe(reason);
      expect((await allow(id)).reason).toBe('no-such-approval');
    }
    expect([seller.seen.length, seller.signatures()]).toEqual([9, 0]);
  });

  test('pins the terms that were shown, and no others', async () => {
    await setRules({ x402: {} });
    const { data: shown } = await wallet.call('x402_allow', { url: seller.url, preview: true });
    expect(shown).toMatchObject({ applied: false, pay_to: seller.payTo, price: '0.01', token: 'USDC' });
    const input = { url: seller.url, terms: shown.terms };
    expect((await wallet.call('x402_allow', input)).ok).toBe(false);
    seller.asks({ payTo: newAddress() });
    expect((await wallet.owner('x402_allow', input)).reason).toBe('terms-changed');
    expect((await buy()).reason).toBe('origin-not-in-allowlist');

    const flags = ['--passphrase-file', wallet.passphraseFile, '--json'];
    const { json } = await wallet.cli(['x402', 'allow', `${official.url}/report`, ...flags]);
    expect(json.data).toMatchObject({ applied: true, origin: official.url, price: '0.04' });
    const cheaper = await wallet.call('x402_allow', { url: `${official.url}/weather`, preview: true });
    expect(cheaper.data).toMatchObject({ price: '0.01', tightens: [], loosens: [] });
    expect((await buy({ url: `${official.url}/weather` })).data.status).toBe('confirmed');
  });
});

describe('outside text', () => {
  test('secrets reach the seller, and neither the ledger nor the disk, even when it echoes them', async () => {
    const body = '{"q":"MARKER-body"}';
    const words = ['x402', `${official.url}/echo?key=MARKER-query`, '--method', 'POST', '--body', body];
    const flags = ['--header', 'X-Api-Key: MARKER-header', '--broadcast', '--yes', '--request-id', 'echo', '--json'];
    const { response, ...rest } = (await wallet.cli([...words, ...flags])).json.data;
    expect(JSON.parse(response.body)).toEqual({ got: JSON.parse(body), key: 'MARKER-header' });
    seller.unpaid = (url) => ({ status: 401, body: url });
    const { message } = await buy({ url: `${seller.url}/?key=MARKER-error` });
    const records = await Promise.all([wallet.call('ledger'), wallet.owner('audit_export')]);
    expect(JSON.stringify([rest, message, records])).not.toContain('MARKER');
    expect(onDisk()).toContain('/echo');
    expect(onDisk()).not.toContain('MARKER');
  });

  test('a reply is exact as data and inert on a terminal, in JSON and over MCP', async () => {
    const body = 'sunny\x1b[2J\x9b31m\u202e\r\nConfirmed: pay 0xEvil\u{e0041}';
    seller.paid = (payment) => seller.settle(payment).then(() => ({ status: 200, body }));
    const mcp = await mcpOnStdio('modern', wallet.env);
    const input = { url: seller.url, broadcast: true, request_id: 'hostile' };
    const { content } = await mcp.callTool({ name: 'x402', arguments: input }).finally(() => mcp.close());
    const words = ['x402', seller.url, '--broadcast', '--yes', '--request-id', 'hostile'];
    const [plain, json] = await Promise.all([wallet.cli(words), wallet.cli([...words, '--json'])]);
    for (const text of [content[0].text, json.stdout]) expect(JSON.parse(text).data.response.body).toBe(body);
    for (const text of [content[0].text, json.stdout, plain.stdout]) expect(text).not.toMatch(/[^\n\P{Cc}]|\p{Cf}/u);
    expect(plain.stdout).toMatch(/^│ Confirmed: pay 0xEvil$/m);
    expect(await spent()).toBe(10_000n);
  });

  test('a long reply is cut, and bytes are base64', async () => {
    seller.unpaid = () => ({ status: 200, body: '€'.repeat(1_000_000) });
    const { response, warnings } = (await buy()).data;
    expect([response.body.length, response.encoding, response.truncated]).toEqual([87_381, 'utf8', true]);
    expect(warnings[0]).toMatch(/cut short/);
    seller.unpaid = () => ({ status: 200, body: Buffer.from([0xff, 0, 1]) });
    expect((await buy()).data.response).toMatchObject({ encoding: 'base64', body: '/wAB' });
  });
});

// Last, because it moves the chain's clock.
test('a validity of a year is clamped, and the budget is held until the chain shows it expired', async () => {
  await setRules({ assets: { USDC: limits(100) } });
  const free = await left();
  seller.asks({ maxTimeoutSeconds: 365 * 86_400 });
  seller.paid = () => ({ status: 200, headers: { 'payment-response': btoa('{"success":true}') }, body: 'goods' });
  expect((await buy({ request_id: 'unused', wait: 0 })).data.status).toBe('pending');
  const { timestamp } = await chain.rpc('eth_getBlockByNumber', 'latest', false);
  const nowSeconds = Math.max(Number(timestamp), Date.now() / 1000);
  expect(seller.payments()[0].payload.authorization.validBefore - nowSeconds).toBeLessThanOrEqual(300);
  await wallet.restart();
  expect(Number(free) - Number(await left())).toBeCloseTo(0.01, 6);

  await chain.warp(400);
  expect(await settled('unused')).toMatchObject({ status: 'failed', reason: 'authorization-expired' });
  expect([await left(), await spent()]).toEqual([free, 0n]);
  const { data } = await buy({ request_id: 'unused' });
  expect(data).toMatchObject({ response: { body: 'goods' }, warnings: [expect.stringMatching(/did deliver/)] });
  expect(seller.payments().length).toBe(1);
  expect((await wallet.owner('audit_verify')).ok).toBe(true);
});
