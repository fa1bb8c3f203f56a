import { decodeFunctionData, parseAbi, parseTransaction } from 'viem';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { allowanceOf } from './support/aave.ts';
import { type Chain, startChain } from './support/chain.ts';
import { deployToken } from './support/odd-tokens.ts';
import { SENDS } from './support/proxy.ts';
import { until } from './support/until.ts';
import { limits, startWallet, unlimited, type Wallet, type WalletOptions } from './support/wallet.ts';

const routerAbi = parseAbi([
  'function multicall(uint256, bytes[])',
  'function exactInput((bytes path, address recipient, uint256 amountIn, uint256 amountOutMinimum))',
]);
const rules = { contracts: ['uniswap-v3'], swap: { maxSlippageBps: 100, maxLossBps: 300 } };
let chain: Chain;
let wallet: Wallet;
const wallets: Wallet[] = [];

async function open(options: WalletOptions) {
  const opened = await startWallet(chain, options);
  wallets.push(opened);
  return opened;
}

beforeAll(async () => {
  chain = await startChain();
  wallet = await open({ rules, tokens: [await deployToken(chain)], funds: { ETH: '5000', USDC: '10000' } });
});
afterEach(() => wallet.proxy.clear());
afterAll(async () => {
  await Promise.all(wallets.map(({ stop }) => stop()));
  await chain.stop();
});

const swap = (from, to, amount, more = {}, by = wallet) => by.write('swap', { from, to, amount, ...more });
const preview = (from, to, amount, more = {}, by = wallet) => by.call('swap', { from, to, amount, ...more });
const balance = (asset?: string) => chain.balanceOf(wallet.address, asset);
const steps = ({ data }) => data.transactions.map(({ step }) => step);
const router = () => chain.deployment.contracts.uniswapRouter;

/** Someone else sells ETH, which lowers its price by about 0.002% for each one. */
async function whaleSells(amount: string) {
  const whale = await open({ rules: { ...rules, swap: { maxLossBps: 'unlimited' } }, funds: { ETH: '5000' } });
  expect((await swap('ETH', 'USDC', amount, {}, whale)).data.status).toBe('confirmed');
}

test('ETH for USDC and back gives no less than the minimum, and says what arrived', async () => {
  const usdc = await balance('USDC');
  const flags = ['--broadcast', '--yes', '--request-id', 'out', '--json'];
  const { data: sold } = (await wallet.cli(['swap', 'ETH', 'USDC', '1', ...flags])).json;
  expect(sold).toMatchObject({ status: 'confirmed', via: 'uniswap-v3', route: 'ETH > USDC (0.05%)', loss_bps: 56 });
  expect((await balance('USDC')) - usdc).toBe(BigInt(sold.received_wei));
  expect(BigInt(sold.received_wei)).toBeGreaterThanOrEqual(BigInt(sold.min_out_wei));

  const ether = await balance();
  const back = await swap('USDC', 'ETH', sold.received, { approve: true });
  expect(steps(back)).toEqual(['approve', 'swap']);
  expect((await balance()) - ether + BigInt(back.data.fee_wei)).toBe(BigInt(back.data.received_wei));
  expect(BigInt(back.data.received_wei)).toBeGreaterThanOrEqual(BigInt(back.data.min_out_wei));
  expect(await allowanceOf(chain, 'USDC', wallet.address, router())).toBe(0n);
  expect([await chain.balanceOf(router()), await chain.balanceOf(router(), 'WETH')]).toEqual([0n, 0n]);
});

test('a missing allowance names the command that grants it, also to reads that lag; the route takes two hops', async () => {
  const refused = await swap('USDC', 'WBTC', '600');
  expect(refused).toMatchObject({
    error: 'insufficient_allowance',
    data: { suggested_command: 'leash approve set USDC uniswap-v3 600' },
  });
  const words = refused.data.suggested_command.split(' ').slice(1);
  expect((await wallet.cli([...words, '--broadcast', '--yes', '--request-id', 'grant'])).code).toBe(0);
  const endLag = wallet.proxy.lag(3);
  wallet.proxy.onCall((_call, next) => next().finally(endLag), { methods: ['eth_getTransactionCount'], times: 1 });
  const { data } = await swap('USDC', 'WBTC', '600');
  expect(data).toMatchObject({ status: 'confirmed', route: 'USDC > WETH (0.05%) > WBTC (0.3%)' });
  expect(await balance('WBTC')).toBe(BigInt(data.received_wei));
});

test('reads that lag three blocks behind the receipt cause no second approval', async () => {
  await chain.mine(4);
  const nonce = await chain.nonceOf(wallet.address);
  wallet.proxy.lag(3);
  const reply = swap('USDC', 'ETH', '10', { approve: true });
  for (const count of [1, 2]) {
    await until(async () => (await chain.nonceOf(wallet.address)) >= nonce + count);
    await chain.mine(3);
  }
  expect(steps(await reply)).toEqual(['approve', 'swap']);
  expect(await chain.nonceOf(wallet.address)).toBe(nonce + 2);
});

test('with 10 bps and a send that is retried, the signed minimum is 99.9% of the quote and pays us', async () => {
  wallet.proxy.reset();
  wallet.proxy.httpStatus(503, { methods: SENDS, times: 1 });
  const { data } = await swap('ETH', 'USDC', '0.3', { slippage_bps: 10 });
  const sent = new Set(
    wallet.proxy.calls.filter(({ method }) => SENDS.includes(method)).map(({ params }) => params[0]),
  );
  expect([data.status, sent.size]).toEqual(['confirmed', 1]);
  const [deadline, calls] = decodeFunctionData({ abi: routerAbi, data: parseTransaction([...sent][0]).data }).args;
  const [{ recipient, amountOutMinimum }] = decodeFunctionData({ abi: routerAbi, data: calls[0] }).args;
  expect(recipient).toBe(wallet.address);
  expect(amountOutMinimum * 1000n).toBeGreaterThanOrEqual(BigInt(data.expected_out_wei) * 999n);
  expect(Number(deadline) - Date.now() / 1000).toBeLessThan(1500);
});

test('a kill between the approval and the swap leaves one of each', async () => {
  const [nonce, usdc] = [await chain.nonceOf(wallet.address), await balance('USDC')];
  wallet.proxy.onCall((_call, next) => next().finally(wallet.kill), { methods: SENDS, times: 1 });
  const input = { approve: true, request_id: 'killed' };
  await swap('USDC', 'ETH', '25', input).catch(() => {});
  await wallet.restart();
  expect((await swap('USDC', 'ETH', '25', input)).data).toMatchObject({
    status: 'confirmed',
    outcome: 'replayed_idempotent',
  });
  expect([await chain.nonceOf(wallet.address), await balance('USDC')]).toEqual([nonce + 2, usdc - 25_000_000n]);
});

test('ETH and WETH change places one for one', async () => {
  expect((await swap('ETH', 'WETH', '2')).data).toMatchObject({ status: 'confirmed', received: '2' });
  expect((await swap('WETH', 'ETH', '0.5')).data).toMatchObject({ status: 'confirmed', received: '0.5' });
  expect(await balance('WETH')).toBe(1_500_000_000_000_000_000n);
});

test.each([
  ['ETH', 'USDC', '1', { slippage_bps: 101 }, 'slippage-above-max'],
  ['ETH', 'USDC', '4000', {}, 'loss-above-max'],
  ['ETH', 'USDC', '1', { via: '0x' }, 'contract-not-in-allowlist'],
  ['ETH', 'ODD', '1', {}, 'no-pool'],
  ['ETH', 'USDC', '0.000000000000000001', {}, 'no-pool'],
  ['ETH', 'USDC', '0', {}, 'zero-amount'],
  ['ETH', 'eth', '1', {}, 'same-token'],
  ['USDC', 'ETH', '99999', { approve: true }, 'insufficient-balance'],
])('%s for %s, %s, %o is refused as %s', async (from, to, amount, more, reason) => {
  const nonce = await chain.nonceOf(wallet.address);
  expect(await swap(from, to, amount, more)).toMatchObject({ ok: false, reason });
  expect(await chain.nonceOf(wallet.address, 'pending')).toBe(nonce);
});

test('the asset sold is charged, the asset bought must be in the policy, and so must a venue', async () => {
  const chains = (more) => ({
    sandbox: { fees: unlimited, assets: { ETH: limits(1, 1.5), USDC: limits(1) }, ...more },
  });
  const strict = await open({ policy: { chains: chains(rules) } });
  expect((await swap('ETH', 'USDC', '1', {}, strict)).ok).toBe(true);
  expect(await swap('ETH', 'USDC', '0.6', {}, strict)).toMatchObject({ reason: 'total-exceeded' });
  expect(await swap('ETH', 'WBTC', '0.1', {}, strict)).toMatchObject({ reason: 'asset-not-in-policy' });

  const unlisted = await open({});
  expect(await swap('ETH', 'USDC', '1', {}, unlisted)).toMatchObject({ reason: 'contract-not-in-allowlist' });
  expect(unlisted.proxy.calls).toEqual([]);
});

test('an endpoint that gives up on the costly quotes still gives the direct route', async () => {
  const timedOut = { error: { code: -32000, message: 'execution aborted (timeout = 5s)' } };
  const asksQuotes = ({ params: [{ data }] }) => data.split('cdca1753').length - 1;
  wallet.proxy.onCall((call, next) => (asksQuotes(call) > 1 ? timedOut : next()), { methods: ['eth_call'] });
  expect((await preview('ETH', 'USDC', '1')).data.route).toBe('ETH > USDC (0.05%)');
  // Only two hops lead there, so "no route" would be a guess.
  expect((await preview('USDC', 'WBTC', '100', { approve: true })).error).toBe('rpc_error');
});

test('a preview takes two round trips and shows the price impact', async () => {
  await until(async () => (await wallet.call('ledger')).data.requests.every(({ settled }) => settled));
  wallet.proxy.setDelay(40);
  wallet.proxy.reset();
  const { data } = await preview('ETH', 'USDC', '100');
  expect(wallet.proxy.roundTrips()).toBeLessThanOrEqual(2);
  wallet.proxy.reset();
  expect((await preview('USDC', 'WBTC', '100', { approve: true })).data.steps).toEqual(['approve', 'swap']);
  expect(wallet.proxy.roundTrips()).toBeLessThanOrEqual(2);
  wallet.proxy.setDelay(0);
  // 100 ETH into a full-range pool of 100,000.
  expect(data).toMatchObject({ phase: 'preview', price_impact_bps: 9, steps: ['swap'] });
});

test('on a test network without eth_simulateV1 it works, and says that there is no reference price', async () => {
  const plain = await open({ rules, chain: { testnet: true } });
  plain.proxy.missingMethods('eth_simulateV1');
  const { data } = await swap('USDC', 'ETH', '30', { approve: true }, plain);
  expect(data).toMatchObject({ status: 'confirmed', loss_bps: null });
  expect(data.warnings.join()).toContain('no reference price');
});

test('after the owner’s yes the minimum that they saw is kept, and a worse one is a new question', async () => {
  const asking = await open({ rules: { ...rules, assets: { ETH: { ...unlimited, askAbove: 0.1 } } } });
  const ask = async (slippage_bps) => (await swap('ETH', 'USDC', '1', { slippage_bps }, asking)).data;
  const [roomy, tight] = [await ask(50), await ask(1)];
  await whaleSells('50');

  const kept = await asking.owner('requests_allow', { id: roomy.approval_id });
  expect(kept.data).toMatchObject({ status: 'confirmed', min_out_wei: roomy.min_out_wei });
  expect(BigInt(kept.data.received_wei)).toBeLessThan(BigInt(roomy.expected_out_wei));
  const again = await asking.owner('requests_allow', { id: tight.approval_id });
  expect(again.error).toBe('approval_required');
  expect(await chain.nonceOf(asking.address)).toBe(1);
});
