import { readFileSync } from 'node:fs';
import { zeroAddress } from 'viem';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { allowanceOf } from './support/aave.ts';
import { type Chain, startChain } from './support/chain.ts';
import { deployToken } from './support/odd-tokens.ts';
import { SENDS } from './support/proxy.ts';
import { limits, newAddress, startWallet, type Wallet } from './support/wallet.ts';
import { startZeroEx } from './support/zeroex.ts';

const key = 'marker_0x_key';
let chain: Chain;
let wallet: Wallet;
let zeroEx: Awaited<ReturnType<typeof startZeroEx>>;
let usdt: Awaited<ReturnType<typeof deployToken>>;

function open(contracts: string[]) {
  return startWallet(chain, {
    tokens: [usdt],
    rules: { contracts, assets: { USDT: limits(10_000) } },
    vault({ config, chains: { sandbox } }) {
      Object.assign(config, { '0x-key': key, '0x-url': zeroEx.url });
      const { holder, registry } = zeroEx.contracts;
      Object.assign(sandbox.contracts, { zeroExAllowanceHolder: holder, zeroExRegistry: registry.address });
      sandbox.feeds.USDT = sandbox.feeds.USDC;
    },
  });
}

beforeAll(async () => {
  chain = await startChain();
  zeroEx = await startZeroEx(chain, key);
  usdt = await deployToken(chain, { kind: 'usdt', symbol: 'USDT', decimals: 6 });
  wallet = await open(['uniswap-v3', '0x']);
  await usdt.mint(wallet.address, 10n ** 10n);
});
afterEach(() => {
  zeroEx.reset();
  wallet.proxy.clear();
});
afterAll(async () => {
  zeroEx.stop();
  await wallet.stop();
  await chain.stop();
});

const order = { from: 'ETH', to: 'USDC', amount: '1' };
const steps = ({ data }) => data.transactions.map(({ step, status }) => `${step} ${status}`);
const word = (value: bigint) => value.toString(16).padStart(64, '0');

test('with 10 bps and an output of 1000, the signed minimum is 999 even where 0x rounded it down', async () => {
  zeroEx.buyAmount = 1_000_000_000n;
  zeroEx.wrong = { minAmountOut: 998_999_990n };
  const usdc = await chain.balanceOf(wallet.address, 'USDC');
  const { data } = await wallet.write('swap', { ...order, amount: '0.3333', via: '0x', slippage_bps: 10 });
  expect(data).toMatchObject({ status: 'confirmed', via: '0x', min_out: '999', received: '1000' });
  expect(await chain.balanceOf(wallet.address, 'USDC')).toBe(usdc + 1_000_000_000n);
  const { input } = await chain.rpc('eth_getTransactionByHash', data.tx_hash);
  const { address } = chain.deployment.tokens.USDC;
  expect(input).toContain(`1fff991f${word(BigInt(wallet.address))}${word(BigInt(address))}${word(999_000_000n)}`);
});

test('a token is approved to AllowanceHolder alone, through zero where it wants that', async () => {
  await wallet.write('approve_set', { token: 'USDT', spender: '0x', amount: '5' });
  zeroEx.buyAmount = 10n ** 18n;
  const ether = await chain.balanceOf(wallet.address);
  const reply = await wallet.write('swap', { from: 'USDT', to: 'ETH', amount: '3000', approve: true });
  expect(steps(reply)).toEqual(['reset-allowance-0x confirmed', 'approve-0x confirmed', 'swap confirmed']);
  expect(await chain.balanceOf(wallet.address)).toBe(ether + 10n ** 18n - BigInt(reply.data.fee_wei));
  expect(await usdt.allowance(wallet.address, zeroEx.contracts.settler)).toBe(0n);
});

const stranger = newAddress();
test.each([
  ['recipient', { recipient: stranger }, 'untrusted-quote'],
  ['token bought', { buyToken: stranger }, 'untrusted-quote'],
  ['token sold', { token: stranger }, 'untrusted-quote'],
  ['amount', { amount: 3_000_000_001n }, 'untrusted-quote'],
  ['value', { value: 1n }, 'untrusted-quote'],
  ['address', { to: stranger }, 'untrusted-quote'],
  ['target', { target: stranger, operator: stranger }, 'untrusted-quote'],
  ['operator', { operator: stranger }, 'untrusted-quote'],
  ['function', { selector: '0xfd3ad6d4' }, 'untrusted-quote'],
  ['minimum, zero', { minAmountOut: 0n }, 'untrusted-quote'],
  ['minimum, 1% down', { minAmountOut: 99n * 10n ** 16n }, 'untrusted-quote'],
  ['tuple, zeroed', { recipient: zeroAddress, buyToken: zeroAddress, minAmountOut: 0n }, 'untrusted-quote'],
  ['payout', { paidOut: 1n }, 'price-moved'],
])('calldata with another %s has nothing signed, not even the approval', async (_what, wrong, reason) => {
  Object.assign(zeroEx, { buyAmount: 10n ** 18n, wrong });
  wallet.proxy.reset();
  const reply = await wallet.write('swap', { from: 'USDC', to: 'ETH', amount: '3000', via: '0x', approve: true });
  expect(reply).toMatchObject({ error: 'simulation_reverted', reason });
  expect(wallet.proxy.calls.filter(({ method }) => SENDS.includes(method))).toEqual([]);
});

test('the Settler before the present one is trusted, and a paused registry is not', async () => {
  const { registry, settler } = zeroEx.contracts;
  zeroEx.buyAmount = 3_000_000_000n;
  await registry.write('set', zeroAddress, settler);
  expect(await wallet.call('swap', { ...order, via: '0x' })).toMatchObject({ reason: '0x-paused' });
  await registry.write('set', stranger, settler);
  expect((await wallet.call('swap', { ...order, via: '0x' })).ok).toBe(true);
});

test('auto takes the better result after fees, or the one that answered', async () => {
  const via = async () => (await wallet.call('swap', order)).data.via;
  const uniswap = (await wallet.call('swap', { ...order, via: 'uniswap-v3' })).data;
  zeroEx.buyAmount = 2_900_000_000n;
  expect(await via()).toBe('uniswap-v3');
  // The stand-in takes less gas, so one unit less is still more after fees.
  zeroEx.buyAmount = BigInt(uniswap.expected_out_wei) - 1n;
  expect(await via()).toBe('0x');

  zeroEx.buyAmount = 3_001_000_000n;
  for (const wrong of [{ recipient: stranger }, { paidOut: 1n }]) {
    zeroEx.wrong = wrong;
    expect(await via()).toBe('uniswap-v3');
  }
  zeroEx.reply = { status: 500, body: { name: 'INTERNAL_SERVER_ERROR' } };
  const { data } = await wallet.write('swap', { ...order, slippage_bps: 10 });
  expect(data).toMatchObject({
    status: 'confirmed',
    via: 'uniswap-v3',
    warnings: [expect.stringContaining('HTTP 500')],
  });
  expect(BigInt(data.min_out_wei) * 1000n).toBeGreaterThanOrEqual(BigInt(data.expected_out_wei) * 999n);
});

test('a quote far below the reference price is refused, and no liquidity is no route', async () => {
  expect(await wallet.call('swap', { ...order, via: '0x' })).toMatchObject({ error: 'no_route' });
  zeroEx.reply = { status: 200, body: { liquidityAvailable: true, buyAmount: '00' } };
  expect(await wallet.call('swap', { ...order, via: '0x' })).toMatchObject({ error: 'no_route' });
  zeroEx.reset();
  zeroEx.buyAmount = 1_500_000_000n;
  expect(await wallet.write('swap', { ...order, via: '0x' })).toMatchObject({ reason: 'loss-above-max' });
});

test('an approval that reverts on the chain ends the request, and only its fee is charged', async () => {
  await wallet.write('approve_revoke', { token: 'USDT', spender: '0x' });
  const left = async () =>
    (await wallet.call('policy_show')).data.budgets.find(({ asset }) => asset === 'USDT').left_total;
  const [nonce, before, code] = [
    await chain.nonceOf(wallet.address),
    await left(),
    await chain.rpc('eth_getCode', usdt.address, 'latest'),
  ];
  zeroEx.buyAmount = 10n ** 18n;
  const breakToken = (_call, next) => chain.rpc('anvil_setCode', usdt.address, '0x60006000fd').then(() => next());
  wallet.proxy.onCall(breakToken, { methods: SENDS, times: 1 });
  const reply = await wallet.write('swap', { from: 'USDT', to: 'ETH', amount: '3000', approve: true });
  await chain.rpc('anvil_setCode', usdt.address, code);

  expect([reply.error, steps(reply)]).toEqual(['tx_reverted', ['approve-0x reverted']]);
  expect(Number((await wallet.settled(reply.data.request_id)).fee)).toBeGreaterThan(0);
  expect([await left(), await chain.nonceOf(wallet.address)]).toEqual([before, nonce + 1]);
});

test('the API key reaches no reply, log or record, even when 0x echoes it', async () => {
  const replies = [];
  for (const status of [200, 400, 401, 429, 500]) {
    zeroEx.reply = { status, body: { name: key, message: key, buyAmount: key } };
    replies.push(await wallet.write('swap', { ...order, via: '0x' }));
  }
  expect(replies.map(({ error }) => error)).toEqual(Array(5).fill('rpc_error'));
  Object.assign(zeroEx, { reply: undefined, buyAmount: 3_000_000_000n, wrong: { source: key } });
  replies.push(await wallet.write('swap', { ...order, via: '0x' }));
  expect(replies.at(-1).ok).toBe(true);
  const files = [wallet.files.ledger, `${wallet.files.ledger}-wal`, wallet.files.log];
  const stored = files.map((file) => readFileSync(file, { encoding: 'latin1', flag: 'a+' }));
  expect(JSON.stringify(replies) + stored.join()).not.toContain(key);
});

test('0x is not asked unless the policy lists it, and not trusted without eth_simulateV1', async () => {
  const [unlisted, untraced] = await Promise.all([open(['uniswap-v3']), open(['uniswap-v3', '0x'])]);
  try {
    zeroEx.buyAmount = 3_001_000_000n;
    expect((await unlisted.call('swap', order)).data.via).toBe('uniswap-v3');
    expect(zeroEx.queries).toEqual([]);

    untraced.proxy.missingMethods('eth_simulateV1');
    expect((await untraced.call('swap', order)).data.via).toBe('uniswap-v3');
    zeroEx.buyAmount = 10n ** 18n;
    const reply = await untraced.write('swap', { from: 'USDC', to: 'ETH', amount: '3000', via: '0x', approve: true });
    expect(reply.reason).toBe('cannot-simulate');
    expect(await allowanceOf(chain, 'USDC', untraced.address, zeroEx.contracts.holder)).toBe(0n);
  } finally {
    await Promise.all([unlisted.stop(), untraced.stop()]);
  }
});
