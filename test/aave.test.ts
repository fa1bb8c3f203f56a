import { generatePrivateKey } from 'viem/accounts';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { aaveOn } from './support/aave.ts';
import { deployCurrentAave } from './support/aave-current.ts';
import { type Chain, startChain } from './support/chain.ts';
import { deployToken } from './support/odd-tokens.ts';
import { until } from './support/until.ts';
import { limits, startWallet, type Wallet, type WalletOptions } from './support/wallet.ts';

const rules = { contracts: ['aave-v3', 'aave-faucet'], aave: { minHealthFactor: '2.0', maxDebtUsd: 5000 } };
let chain: Chain;
const wallets: Wallet[] = [];

beforeAll(async () => {
  chain = await startChain();
});
afterEach(() => Promise.all(wallets.splice(0).map(({ stop }) => stop())));
afterAll(() => chain.stop());

async function open(options: WalletOptions = {}, aavePool = chain.deployment.contracts.aavePool) {
  const vault = (contents) => Object.assign(contents.chains.sandbox.contracts, { aavePool });
  const wallet = await startWallet(chain, { rules, vault, ...options });
  wallets.push(wallet);
  const run = (verb, token, amount, more = {}) =>
    wallet.write(`aave_${verb}`, { token, ...(amount === 'max' ? { max: true } : { amount }), ...more });
  return { ...wallet, run };
}

const follow = (wallet, { data }) =>
  wallet.cli([
    ...data.suggested_command.split(' ').slice(1),
    '--broadcast',
    '--yes',
    '--request-id',
    `${Math.random()}`,
    '--json',
  ]);

describe.each(['3.0', '3.6'])('on Aave %s', (version) => {
  let market: { aavePool: `0x${string}`; aaveConfigurator: string };
  beforeAll(async () => {
    market = version === '3.0' ? chain.deployment.contracts : await deployCurrentAave(chain);
  }, 180_000);

  test.each(['with', 'without'])('a loan from the faucet to nothing left, %s eth_simulateV1', async (tracing) => {
    const wallet = await open({ rules: { ...rules, assets: { USDC: limits(0), WBTC: limits(0) } } }, market.aavePool);
    if (tracing === 'without') wallet.proxy.missingMethods('eth_simulateV1');
    const { run } = wallet;
    expect((await run('faucet', 'WBTC', '0.01')).data.status).toBe('confirmed');
    expect((await run('supply', 'WBTC', '0.005', { approve: true })).data).toMatchObject({ debited: '0.005' });

    const refused = await run('borrow', 'USDC', '150');
    expect(refused).toMatchObject({ error: 'policy_block', reason: 'hf-would-drop-below-min:1.500<2.0' });
    expect(refused.data.suggested_command).toMatch(/^leash aave borrow USDC 112\.(5|49)$/);
    const amount = refused.data.suggested_command.split(' ').at(-1);
    expect((await wallet.call('aave_borrow', { token: 'USDC', amount })).ok).toBe(true);
    expect((await run('borrow', 'USDC', '1000')).reason).toBe('hf-would-drop-below-min:0.225<2.0');
    expect((await run('borrow', 'USDC', '100')).data).toMatchObject({
      status: 'confirmed',
      health_factor: null,
      health_factor_after: '2.250',
      received: '100',
    });
    expect((await wallet.call('aave_positions')).data).toMatchObject({
      health_factor: '2.250',
      collateral_usd: '300.00',
      debt_usd: '100.00',
      positions: [
        { token: 'USDC', supplied: '0' },
        { token: 'WBTC', collateral: true },
      ],
      protect: { armed: false },
    });
    expect((await run('withdraw', 'WBTC', '0.001')).reason).toBe('hf-would-drop-below-min:1.800<2.0');
    expect((await run('withdraw', 'WBTC', 'max')).reason).toBe('hf-would-drop-below-min:0.000<2.0');

    await chain.warp(3600);
    const repaid = await run('repay', 'USDC', 'max', { approve: true });
    expect(repaid.data).toMatchObject({ status: 'confirmed', health_factor_after: null });
    expect(Number(repaid.data.debited)).toBeGreaterThan(100);
    expect((await run('withdraw', 'WBTC', 'max')).data.status).toBe('confirmed');
    expect((await wallet.call('aave_positions')).data.positions).toEqual([]);
    expect(await aaveOn(chain, market).account(wallet.address)).toMatchObject({ collateral: 0, debt: 0 });
    expect(await chain.balanceOf(wallet.address, 'WBTC')).toBeGreaterThanOrEqual(999_999n);
  });

  test.each(['with', 'without'])(
    'under e-mode a withdrawal is judged by the category, %s eth_simulateV1',
    async (tracing) => {
      const aave = aaveOn(chain, market);
      const wallet = await open({}, market.aavePool);
      if (tracing === 'without') wallet.proxy.missingMethods('eth_simulateV1');
      await aave.actAs(wallet.address, 'setUserEMode', 1);
      await aave.giveDeposit(wallet.address, 'WBTC', 10_000_000n);
      await aave.giveDeposit(wallet.address, 'USDC', 1_000_000_000n);
      expect((await wallet.run('borrow', 'WETH', '0.5')).data.health_factor_after).toBe('4.120');
      expect(await wallet.run('borrow', 'USDC', '1')).toMatchObject({
        error: 'simulation_reverted',
        message: expect.stringContaining('e-mode'),
      });

      // By the reserve's own threshold this would read 2.320.
      const refused = await wallet.run('withdraw', 'WBTC', '0.06');
      expect(refused.reason).toBe('hf-would-drop-below-min:1.960<2.0');
      expect((await follow(wallet, refused)).json.data).toMatchObject({
        status: 'confirmed',
        health_factor_after: '2.000',
      });
      const { health } = await aave.account(wallet.address);
      expect([health >= 2, health < 2.002]).toEqual([true, true]);
    },
  );

  test('a deposit token cannot be pinned, since sending it would pass by minHealthFactor', async () => {
    const wallet = await open({}, market.aavePool);
    const address = await aaveOn(chain, market).depositToken('WBTC');
    expect((await wallet.owner('token_add', { symbol: 'aWBTC', address })).reason).toBe('aave-position-token');
  });

  test('a reserve that is lent out says so', async () => {
    const wallet = await open({ rules: { ...rules, aave: { maxDebtUsd: 'unlimited' } } }, market.aavePool);
    await aaveOn(chain, market).giveDeposit(wallet.address, 'WBTC', 10n ** 11n);
    expect((await wallet.run('borrow', 'USDC', '13000000')).reason).toBe('aave-no-liquidity');
  });

  test('a revert becomes plain words with the same code', async () => {
    const { run } = await open({ rules: { ...rules, aave: { minHealthFactor: '1.01' } } }, market.aavePool);
    const { configurator } = aaveOn(chain, market);
    const usdc = chain.deployment.tokens.USDC.address;
    await configurator.write('setSupplyCap', usdc, 1n);
    expect(await run('supply', 'USDC', '1000', { approve: true })).toMatchObject({
      error: 'simulation_reverted',
      reason: 'aave-supply-cap-exceeded',
      message: expect.stringContaining('supply cap for USDC'),
      data: { aave_error_code: '51' },
    });
    await configurator.write('setSupplyCap', usdc, 0n);
    await run('supply', 'USDC', '1000', { approve: true });
    expect((await run('withdraw', 'USDC', '1001')).data.aave_error_code).toBe('32');
    expect((await run('borrow', 'USDC', '760')).data.aave_error_code).toBe('36');
  });
});

test('of two loans at once, each safe alone, the second is refused, also while the first is not mined', async () => {
  const wallet = await open();
  await aaveOn(chain).giveDeposit(wallet.address, 'WBTC', 500_000n);
  await chain.pauseMining();
  const both = Promise.all([wallet.run('borrow', 'USDC', '100'), wallet.run('borrow', 'USDC', '100')]);
  await until(async () => (await chain.nonceOf(wallet.address, 'pending')) > 0);
  await chain.resumeMining();
  expect((await both).map(({ reason, data }) => reason ?? data.status).sort()).toEqual([
    'confirmed',
    'hf-would-drop-below-min:1.125<2.0',
  ]);
  expect(await chain.nonceOf(wallet.address)).toBe(1);
});

test('maxDebtUsd binds, and the suggested allowance for repay --max still does later', async () => {
  const wallet = await open({ funds: { ETH: '1', USDC: '1' } });
  await aaveOn(chain).giveDeposit(wallet.address, 'WBTC', 100_000_000n);
  expect((await wallet.run('borrow', 'USDC', '5001')).reason).toBe('debt-above-max');
  expect((await wallet.run('repay', 'USDC', 'max')).reason).toBe('no-debt');
  await wallet.run('borrow', 'USDC', '500');
  const refused = await wallet.run('repay', 'USDC', 'max');
  expect(refused.error).toBe('insufficient_allowance');
  expect((await follow(wallet, refused)).code).toBe(0);
  await chain.warp(600);
  expect((await wallet.run('repay', 'USDC', 'max')).data.status).toBe('confirmed');
  expect((await aaveOn(chain).account(wallet.address)).debt).toBe(0);
});

test('maxDebtUsd binds all accounts together, also when they borrow at once', async () => {
  const wallet = await open();
  const second = (await wallet.owner('account_import', { name: 'second', secret: generatePrivateKey() })).data.address;
  await chain.fund(second, { ETH: '1' });
  for (const address of [wallet.address, second]) await aaveOn(chain).giveDeposit(address, 'WBTC', 100_000_000n);
  const replies = await Promise.all(
    ['main', 'second'].map((account) => wallet.run('borrow', 'USDC', '3000', { account })),
  );
  expect(replies.map(({ reason, data }) => reason ?? data.status).sort()).toEqual(['confirmed', 'debt-above-max']);
});

test('an allowance to Aave may pass the balance only by the debt plus 0.1%', async () => {
  const wallet = await open({ funds: { ETH: '1' } });
  await aaveOn(chain).giveDeposit(wallet.address, 'WBTC', 100_000_000n);
  await wallet.run('borrow', 'USDC', '1000');
  await wallet.write('send', { to: '@alice', token: 'USDC', amount: '900' });
  const grant = (amount) => wallet.call('approve_set', { token: 'USDC', spender: 'aave-v3', amount });
  expect([(await grant('1001')).ok, (await grant('1001.1')).reason]).toEqual([true, 'allowance-above-balance']);
  expect((await wallet.run('repay', 'USDC', 'max', { approve: true })).error).toBe('insufficient_funds');
});

test('where Aave has its own test token, the plain symbol means that one and the faucet is suggested', async () => {
  const usual = await deployToken(chain, { symbol: 'USDC', decimals: 6 });
  const wallet = await open({
    funds: { ETH: '1' },
    tokens: [{ ...chain.deployment.tokens.USDC, symbol: 'USDC.aave' }],
    vault: ({ chains }) =>
      Object.assign(
        chains.sandbox.tokens.find(({ symbol }) => symbol === 'USDC'),
        { address: usual.address },
      ),
  });
  await usual.mint(wallet.address, 10n ** 9n);
  const refused = await wallet.run('supply', 'USDC', '100', { approve: true });
  expect(refused).toMatchObject({
    error: 'insufficient_funds',
    data: { suggested_command: 'leash aave faucet USDC 100' },
  });
  await follow(wallet, refused);
  expect((await wallet.run('supply', 'usdc', 'max', { approve: true })).data).toMatchObject({
    token: 'USDC.aave',
    debited: '100',
  });
  expect((await wallet.run('supply', usual.address, '1')).reason).toBe('not-a-reserve');
  expect((await wallet.run('supply', 'ETH', '1')).message).toContain('leash swap ETH WETH');
  const { rates } = (await wallet.call('aave_rates')).data;
  expect(rates.map(({ token }) => token)).toEqual(['WETH', 'WBTC', 'USDC.aave']);
  // 60% of the reserve is lent, at 4% a year.
  expect(rates[2]).toEqual({ token: 'USDC.aave', supply_apy: '2.43', borrow_apy: '4.08', can_borrow: true });
});

test('once warm, a read takes one round trip and a preview two; a failed read is no zero', async () => {
  const wallet = await open();
  await aaveOn(chain).giveDeposit(wallet.address, 'WBTC', 500_000n);
  await aaveOn(chain).actAs(wallet.address, 'borrow', 'USDC', 50_000_000n);
  await wallet.call('aave_positions');
  wallet.proxy.setDelay(40);
  for (const [name, input, most] of [
    ['aave_positions', {}, 1],
    ['aave_rates', {}, 1],
    ['portfolio', {}, 1],
    ['aave_borrow', { token: 'USDC', amount: '1' }, 2],
    ['aave_withdraw', { token: 'WBTC', amount: '0.001' }, 2],
    ['aave_supply', { token: 'USDC', max: true, approve: true }, 2],
    ['aave_repay', { token: 'USDC', max: true, approve: true }, 2],
  ] as const) {
    wallet.proxy.reset();
    expect([name, (await wallet.call(name, input)).ok, wallet.proxy.roundTrips()]).toEqual([name, true, most]);
  }
  wallet.proxy.setDelay(0);
  wallet.proxy.httpStatus(429);
  const replies = await Promise.all(['aave_positions', 'aave_rates', 'portfolio'].map((name) => wallet.call(name)));
  expect(replies.map(({ error }) => error)).toEqual(Array(3).fill('rpc_error'));
});

test('a chain without Multicall3 gives the same positions', async () => {
  const wallet = await open();
  await aaveOn(chain).giveDeposit(wallet.address, 'WBTC', 500_000n);
  const isMulticall = ({ params }) => params[0].to === chain.deployment.contracts.multicall3;
  wallet.proxy.onCall((call, next) => (isMulticall(call) ? { result: '0x' } : next()), { methods: ['eth_call'] });
  expect((await wallet.call('aave_positions')).data).toMatchObject({
    collateral_usd: '300.00',
    can_borrow_usd: '210.00',
  });
});
