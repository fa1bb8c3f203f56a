import { encodeAbiParameters, parseAbiParameters } from 'viem';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { aaveOn } from './support/aave.ts';
import { type Chain, startChain } from './support/chain.ts';
import { deployToken } from './support/odd-tokens.ts';
import { limits, newAddress, startWallet, type Wallet } from './support/wallet.ts';

const sequencerFeed = newAddress();
const now = () => Math.floor(Date.now() / 1000);
let chain: Chain;
let wallet: Wallet;
let unpriced: Awaited<ReturnType<typeof deployToken>>;

/** A feed whose code returns one fixed round. */
async function setSequencer(down: boolean, sinceSeconds: number) {
  const since = BigInt(now() - sinceSeconds);
  const round = encodeAbiParameters(parseAbiParameters('uint80, int256, uint256, uint256, uint80'), [
    1n,
    BigInt(down),
    since,
    since,
    1n,
  ]);
  await chain.rpc('anvil_setCode', sequencerFeed, `0x60a0600c60003960a06000f3${round.slice(2)}`);
}

beforeAll(async () => {
  chain = await startChain();
  unpriced = await deployToken(chain);
  await setSequencer(false, 86_400);
  wallet = await startWallet(chain, {
    funds: { ETH: '1', USDC: '1000' },
    tokens: [unpriced],
    policy: { usd: limits(40, 100, 500) },
    rules: { contracts: ['uniswap-v3'] },
    vault({ chains: { sandbox } }) {
      sandbox.contracts.sequencerFeed = sequencerFeed;
      sandbox.feeds.ETH.heartbeatSeconds = 3600;
    },
  });
});
afterEach(async () => {
  await chain.setPrice('ETH', 3000);
  await setSequencer(false, 86_400);
});
afterAll(async () => {
  await wallet.stop();
  await chain.stop();
});

const send = (amount, token = 'ETH') => wallet.write('send', { to: '@alice', amount, token });
const swap = (amount) => wallet.write('swap', { from: 'ETH', to: 'USDC', amount });

test('the portfolio values assets and loans, and has no total while a price is missing', async () => {
  await aaveOn(chain).giveDeposit(wallet.address, 'WBTC', 500_000n);
  await aaveOn(chain).actAs(wallet.address, 'borrow', 'USDC', 100_000_000n);
  await chain.rpc('anvil_setBalance', wallet.address, 10n ** 18n);
  expect((await wallet.call('portfolio')).data).toMatchObject({
    total_usd: '4300.00',
    chains: [{ chain: 'sandbox', aave: { health_factor: '2.250', debt_usd: '100.00' } }],
  });
  await unpriced.mint(wallet.address, 10n ** 18n);
  const { data } = await wallet.call('portfolio');
  expect(data.total_usd).toBeNull();
  expect(data.chains[0].assets.map(({ usd }) => usd)).toEqual(['3000.00', '0.00', '1100.00', '0.00', null]);
  expect((await wallet.cli(['portfolio'])).stdout).toContain('Aave on sandbox');
});

test.each([
  ['stale', () => chain.setPrice('ETH', 3000, { updatedAt: now() - 2 * 3600 })],
  ['zero', () => chain.setPrice('ETH', 0)],
  ['from a rollup whose sequencer is down', () => setSequencer(true, 86_400)],
  ['from a rollup whose sequencer has only just come back', () => setSequencer(false, 600)],
])('a price that is %s refuses a payment and a swap', async (_what, spoil) => {
  await spoil();
  const nonce = await chain.nonceOf(wallet.address);
  expect([(await send('0.001')).reason, (await swap('0.001')).reason]).toEqual([
    'price-unavailable',
    'price-unavailable',
  ]);
  expect(await chain.nonceOf(wallet.address, 'pending')).toBe(nonce);
});

test('a token with no feed cannot leave under a dollar limit', async () => {
  await unpriced.mint(wallet.address, 10n ** 18n);
  expect((await send('1', 'ODD')).reason).toBe('price-unavailable');
});

test('dollar limits count across assets, payments and swaps', async () => {
  expect((await send('0.014')).reason).toBe('per-payment-exceeded');
  expect((await send('0.01')).data).toMatchObject({ status: 'confirmed', amount_usd: '30.00' });
  expect((await swap('0.01')).data).toMatchObject({ status: 'confirmed', amount_usd: '30.00' });
  expect((await send('39', 'USDC')).ok).toBe(true);
  expect(await send('1.01', 'USDC')).toMatchObject({ reason: 'per-day-exceeded', data: { limit_asset: 'usd' } });
});
