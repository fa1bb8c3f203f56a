import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { parseTransaction } from 'viem';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { aaveOn } from './support/aave.ts';
import { type Chain, startChain } from './support/chain.ts';
import { SENDS } from './support/proxy.ts';
import { until } from './support/until.ts';
import { limits, startWallet, type Wallet, type WalletOptions } from './support/wallet.ts';

let chain: Chain;
let wallet: Wallet;

// No idle blocks, so that blocks can be counted.
beforeAll(async () => {
  chain = await startChain({ blockTime: 0 });
});
afterEach(async () => {
  await wallet.stop();
  await chain.setPrice('WBTC', 60_000);
});
afterAll(() => chain.stop());

const health = async () => (await aaveOn(chain).account(wallet.address)).health;
const head = async () => Number(await chain.rpc('eth_blockNumber'));
const events = async (type) => (await wallet.owner('audit_export')).data.entries.filter((entry) => entry.type === type);
const repayments = async () => (await wallet.owner('requests_ledger', { agent: 'protect' })).data.requests;

/** Waits until the keeper has looked at the loan twice more, so that it has had its chance to act. */
async function looksAgain() {
  wallet.proxy.reset();
  await until(() => wallet.proxy.calls.filter(({ method }) => method === 'eth_blockNumber').length >= 2);
}

/** $300 of WBTC behind a loan of 100 USDC: a health factor of 2.25, and 1.35 once WBTC is at $36,000. */
async function withLoan(options: WalletOptions = {}) {
  const rules = { contracts: ['aave-v3'], assets: { USDC: limits(100) } };
  wallet = await startWallet(chain, { rules, funds: { ETH: '1' }, ...options });
  await aaveOn(chain).giveDeposit(wallet.address, 'WBTC', 500_000n);
  await aaveOn(chain).actAs(wallet.address, 'borrow', 'USDC', 100_000_000n);
}
const arm = () => wallet.owner('aave_protect', { below: '1.5', target: '2' });

test('when the price drops it restores the target within three blocks, through an agent’s freeze', async () => {
  await withLoan();
  expect(wallet.proxy.calls).toEqual([]);
  const flags = ['--below', '1.5', '--target', '2', '--json'];
  expect((await wallet.cli(['aave', 'protect', ...flags])).json.error).toBe('tty_required');
  const armed = await wallet.cli(['aave', 'protect', ...flags, '--passphrase-file', wallet.passphraseFile]);
  expect(armed.json.data).toMatchObject({ armed: true, below: '1.5', target: '2' });
  expect((await wallet.call('aave_positions')).data.protect).toEqual({
    armed: true,
    below: '1.5',
    target: '2',
    funded: true,
  });
  await wallet.call('freeze');

  await chain.setPrice('WBTC', 36_000);
  const droppedAt = await head();
  await until(async () => (await health()) >= 2);
  expect((await head()) - droppedAt).toBeLessThanOrEqual(3);
  expect(await health()).toBeLessThan(2.01);
  await looksAgain();
  expect(await repayments()).toMatchObject([{ status: 'confirmed', authority: 'protect', kind: 'aave_repay' }]);
  const { budgets } = (await wallet.call('policy_show')).data;
  expect(budgets.filter(({ spent_total, held }) => spent_total !== '0' || held !== '0')).toEqual([]);
  expect(JSON.stringify((await wallet.owner('doctor')).data.checks)).toContain('A locked wallet protects nothing');
  expect((await wallet.owner('lock')).data.warnings.join()).toContain('A locked wallet protects nothing');
});

test('it repays once for a dip, across a kill at each step and reads that lag', async () => {
  await withLoan();
  await arm();
  await wallet.kill();
  await chain.setPrice('WBTC', 36_000);
  await chain.mine(4);
  for (const nonce of [0, 1]) {
    let killed = false;
    const killOnceSent = async (_call, next) => {
      const answer = await next();
      await wallet.kill();
      killed = true;
      return answer;
    };
    const isNew = ({ params }) => (parseTransaction(params[0]).nonce ?? 0) === nonce;
    const end = wallet.proxy.onCall((call, next) => (isNew(call) ? killOnceSent(call, next) : next()), {
      methods: SENDS,
    });
    await wallet.unlock();
    await until(() => killed);
    end();
  }
  // Receipts are current, but the loan still reads as in danger.
  const endLag = wallet.proxy.lag(2);
  const receipt = async ({ params }) => ({
    result: await wallet.proxy.upstream('eth_getTransactionReceipt', ...params),
  });
  wallet.proxy.onCall(receipt, { methods: ['eth_getTransactionReceipt'] });
  await wallet.unlock();
  await until(async () => (await repayments())[0].status === 'confirmed');
  await looksAgain();
  endLag();
  await looksAgain();
  expect([(await repayments()).length, await chain.nonceOf(wallet.address, 'pending')]).toEqual([1, 2]);
  expect(await health()).toBeCloseTo(2, 2);
});

test('with too little it repays what it has, tells the owner once, and goes on when money arrives', async () => {
  const told = [];
  const webhook = createServer(async (request, response) => response.end(`${told.push(await json(request))}`));
  await once(webhook.listen(0, '127.0.0.1').unref(), 'listening');
  onTestFinished(() => webhook.close().closeAllConnections());
  await withLoan({
    vault: ({ config }) => Object.assign(config, { webhook: `http://127.0.0.1:${webhook.address().port}` }),
  });
  await wallet.write('send', { to: '@alice', token: 'USDC', amount: '95' });
  expect((await arm()).data.warnings[0]).toMatch(/lacks 20\.\d+ USDC/);
  expect((await wallet.call('aave_positions')).data.protect.funded).toBe(false);
  await chain.setPrice('WBTC', 36_000);
  await until(() => told.length > 0);
  expect(await chain.balanceOf(wallet.address, 'USDC')).toBe(0n);

  await chain.fund(wallet.address, { USDC: '0.01' });
  await wallet.restart();
  await looksAgain();
  expect(await events('protect_unfunded')).toMatchObject([{ data: { message: expect.stringContaining('is 1.421') } }]);
  expect(told).toMatchObject([{ event: 'protect_unfunded', data: { account: 'main' } }]);
  expect(await repayments()).toHaveLength(1);
  await chain.fund(wallet.address, { USDC: '100' });
  await until(async () => (await health()) >= 2);
});

test('with two debts it goes on to the second until the target is reached', async () => {
  await withLoan();
  await wallet.write('send', { to: '@alice', token: 'USDC', amount: '70' });
  await aaveOn(chain).actAs(wallet.address, 'borrow', 'WETH', 10n ** 16n);
  await arm();
  await chain.setPrice('WBTC', 45_000);
  await until(async () => (await health()) >= 2);
  expect(await health()).toBeLessThan(2.01);
  expect((await repayments()).map(({ token }) => token)).toEqual(['WETH', 'USDC']);
});

describe('an agent cannot keep it from acting', () => {
  const rules = { contracts: ['aave-v3'], assets: { USDC: { ...limits(100), askAbove: 1 } } };
  beforeEach(async () => {
    await withLoan({ rules, funds: { ETH: '1', WETH: '0.001' } });
    await arm();
  });
  const dust = (more = {}) => wallet.write('send', { to: '@alice', amount: '0.0001', allow_repeat: true, ...more });
  async function restoresTarget() {
    await chain.setPrice('WBTC', 36_000);
    await until(async () => (await health()) >= 2);
  }

  test('by asking the owner for the money that it needs', async () => {
    const asked = await wallet.write('send', { to: '@alice', token: 'USDC', amount: '100', request_id: 'all' });
    expect((await wallet.call('aave_positions')).data.protect.funded).toBe(true);
    await restoresTarget();
    await wallet.owner('requests_allow', { id: asked.data.approval_id });
    expect((await wallet.settled('all')).status).toBe('failed');
    expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(0n);
  });

  test('with a request that is stalled between two steps', async () => {
    const refuseSupply = ({ params }, next) =>
      params[0].data.startsWith('0x617ba037') ? { error: { code: -32000, message: 'busy' } } : next();
    wallet.proxy.onCall(refuseSupply, { methods: ['eth_estimateGas'] });
    await wallet.write('aave_supply', { token: 'WETH', max: true, approve: true, wait: 0, request_id: 'stalled' });
    await restoresTarget();
    expect((await wallet.call('payment_status', { id: 'stalled' })).data.status).toBe('pending');
  });

  test('with payments that land while it looks', async () => {
    const payFirst = async ({ params }, next) =>
      params[1].startsWith('0x')
        ? dust().then(
            () => next(),
            () => next(),
          )
        : next();
    wallet.proxy.onCall(payFirst, { methods: ['eth_getTransactionCount'] });
    await restoresTarget();
  });

  test('with a queue of payments', async () => {
    await chain.pauseMining();
    onTestFinished(() => chain.resumeMining());
    for (let count = 0; count < 18; count++) void dust().catch(() => {});
    await until(async () => (await wallet.call('ledger')).data.requests.length === 18);
    await until(async () => (await chain.nonceOf(wallet.address, 'pending')) === 16);
    await chain.setPrice('WBTC', 36_000);
    expect((await until(async () => (await repayments())[0]?.transactions?.[0])).nonce).toBe(16);
  });
});

test('the owner is told of a repayment that does not land', async () => {
  await withLoan();
  await arm();
  wallet.proxy.swallow();
  await chain.setPrice('WBTC', 36_000);
  await until(async () => (await repayments())[0]?.transactions?.length);
  await chain.mine(70);
  // This ends its first wait for the receipt.
  await wallet.restart();
  expect((await until(async () => (await events('protect_failed'))[0])).data.message).toContain('leash tx speedup');
});

test('it is not funded with dust for the fee, and the limit on one fee does not stop it', async () => {
  await withLoan({ rules: { fees: limits('0.000000001', 1) } });
  await chain.rpc('anvil_setBalance', wallet.address, 1_000_000_000n);
  await arm();
  expect((await wallet.call('aave_positions')).data.protect).toMatchObject({
    funded: false,
    note: expect.stringMatching(/lacks 0\.\d+ ETH for the fee/),
  });
  await chain.fund(wallet.address, { ETH: '1' });
  await chain.setPrice('WBTC', 36_000);
  await until(async () => (await health()) >= 2);
});

test('its own fee budget binds it, and the owner is told', async () => {
  await withLoan({ rules: { fees: limits('0.000000000000000001') } });
  await arm();
  await chain.setPrice('WBTC', 36_000);
  expect((await until(async () => (await events('protect_failed'))[0])).data.message).toContain('fee limit');
  expect(await chain.nonceOf(wallet.address, 'pending')).toBe(0);
});

test('bad levels are refused, and an order that was ended does nothing after a restart', async () => {
  await withLoan();
  for (const input of [
    {},
    { below: '1.5' },
    { below: '1', target: '2' },
    { below: '2', target: '2' },
    { off: true, below: '2' },
  ]) {
    expect((await wallet.owner('aave_protect', input)).error).toBe('validation_error');
  }
  await arm();
  expect((await wallet.owner('aave_protect', { off: true })).data.armed).toBe(false);
  await wallet.kill();
  await chain.setPrice('WBTC', 36_000);
  wallet.proxy.reset();
  await wallet.unlock();
  expect(await repayments()).toEqual([]);
  expect(wallet.proxy.calls).toEqual([]);
});
