// Reorganisations that change more than whether a transaction is there, and nodes that disagree.
import { generatePrivateKey } from 'viem/accounts';
import { expect } from 'vitest';
import { aaveOn } from './support/aave.ts';
import { deployRecipient } from './support/odd-tokens.ts';
import { SENDS } from './support/proxy.ts';
import { budgetOf, mineUntilSettled, scenario } from './support/scenario.ts';
import { until } from './support/until.ts';
import { limits } from './support/wallet.ts';

const statusOf = async (wallet, id) => (await wallet.call('payment_status', { id })).data.status;
const lastSent = (wallet) => wallet.proxy.calls.findLast(({ method }) => SENDS.includes(method)).params[0];

async function mineAlone(wallet, chain, operation, input) {
  await chain.pauseMining();
  await wallet.write(operation, { ...input, request_id: 'first', wait: 0 });
  await chain.mine(1);
  await until(async () => (await statusOf(wallet, 'first')) !== 'pending');
}

for (const [before, after, spent] of [
  ['reverted', 'confirmed', '1'],
  ['confirmed', 'reverted', '0'],
]) {
  const options = { policy: { unknownRecipients: 'allow' }, rules: { assets: { ETH: limits(5) } } };
  scenario(`${before}, then ${after} at the same height, settles as ${after}`, options, async (wallet, chain) => {
    const payee = await deployRecipient(chain);
    // The payee changes its mind after the simulation.
    wallet.proxy.onCall((_, next) => payee.setReverting(before === 'reverted').then(() => next()), { methods: SENDS });
    await mineAlone(wallet, chain, 'send', { to: payee.address, amount: '1' });
    expect(await statusOf(wallet, 'first')).toBe(before);

    await wallet.kill();
    await chain.rpc('anvil_rollback', 1);
    await payee.setReverting(after === 'reverted');
    await chain.rpc('eth_sendRawTransaction', lastSent(wallet));
    await chain.mine(1);
    await wallet.unlock();
    expect((await mineUntilSettled(wallet, chain, 'first')).status).toBe(after);
    expect(await chain.balanceOf(payee.address)).toBe(BigInt(spent) * 10n ** 18n);
    expect((await budgetOf(wallet, 'ETH')).spent_total).toBe(spent);
  });
}

const lending = { rules: { contracts: ['aave-v3'], aave: { minHealthFactor: 2, maxDebtUsd: 150 } } };
scenario('a loan is not judged on a branch that lacks the loan before it', lending, async (wallet, chain) => {
  const aave = aaveOn(chain);
  await aave.giveDeposit(wallet.address, 'WBTC', 10n ** 8n);
  await mineAlone(wallet, chain, 'aave_borrow', { token: 'USDC', amount: '100' });
  // The second loan gets its turn, and then the first is taken back.
  let reorganised: Promise<void> | undefined;
  wallet.proxy.onExchange(
    async (_, next) => {
      reorganised ??= chain.reorg(1);
      await reorganised;
      return next();
    },
    { methods: ['eth_call'] },
  );
  const second = wallet.write('aave_borrow', { token: 'USDC', amount: '101', wait: 0 });
  await until(async () => (await statusOf(wallet, 'first')) === 'pending');
  await until(async () => (await chain.nonceOf(wallet.address, 'pending')) > 0);
  await chain.resumeMining();
  expect(await second).toMatchObject({ ok: false });
  await wallet.settled('first');
  expect((await aave.account(wallet.address)).debt).toBeCloseTo(100, 1);
});

scenario(
  'a loan is not judged by a node that is behind the one that gave the nonce',
  lending,
  async (wallet, chain) => {
    const aave = aaveOn(chain);
    await aave.giveDeposit(wallet.address, 'WBTC', 10n ** 8n);
    await mineAlone(wallet, chain, 'aave_borrow', { token: 'USDC', amount: '100' });
    const before = `0x${(Number(await chain.rpc('eth_blockNumber')) - 1).toString(16)}`;
    wallet.proxy.onCall(
      (call, next) => next(call.params[1] === 'latest' ? { ...call, params: [call.params[0], before] } : call),
      { methods: ['eth_simulateV1', 'eth_call'], times: 12 },
    );
    const second = await wallet.write('aave_borrow', { token: 'USDC', amount: '101', wait: 0 });
    expect(second.reason).toBe('debt-above-max');
  },
);

scenario('a price that cannot be read is an outage, not a refusal', { policy: { usd: limits(50) } }, async (wallet) => {
  const latestRoundData = '0xfeaf968c';
  wallet.proxy.onCall((call, next) =>
    call.params[0]?.data === latestRoundData ? { error: { code: -32603, message: 'internal error' } } : next(),
  );
  expect((await wallet.write('send', { to: '@alice', amount: '0.001' })).error).toBe('rpc_error');
});

const borrow = (wallet, amount, more = {}) => wallet.write('aave_borrow', { token: 'USDC', amount, wait: 0, ...more });
const repay = { token: 'USDC', amount: '60', approve: true };

async function secondAccount(wallet, chain) {
  const { address } = (await wallet.owner('account_import', { name: 'second', secret: generatePrivateKey() })).data;
  await chain.fund(address, { ETH: '1' });
  for (const owner of [wallet.address, address]) await aaveOn(chain).giveDeposit(owner, 'WBTC', 10n ** 8n);
  return address;
}

/** The request's cancellation wins its nonce, in a block that is not safe. */
async function cancelInBlock(wallet, chain, operation, input) {
  await chain.pauseMining();
  await wallet.write(operation, { ...input, request_id: 'first', wait: 0 });
  await wallet.write('tx_cancel', { id: 'first', wait: 0 });
  await chain.mine(1);
  await until(async () => (await statusOf(wallet, 'first')) === 'cancelled');
}

scenario("a loan is not judged on a branch that lacks another account's loan", lending, async (wallet, chain) => {
  await secondAccount(wallet, chain);
  await mineAlone(wallet, chain, 'aave_borrow', { token: 'USDC', amount: '100', account: 'second' });
  // The keeper's watch is kept from noticing, so the ledger still has that loan in its block.
  const blind = wallet.proxy.onCall(
    (call, next) => (call.params[0].startsWith('0x') ? { error: { code: -32603, message: 'busy' } } : next()),
    { methods: ['eth_getBlockByNumber'] },
  );
  await chain.reorg(1);
  wallet.proxy.reset();
  const second = borrow(wallet, '101');
  const plannedAgain = () => wallet.proxy.calls.filter(({ method }) => method === 'eth_estimateGas').length > 1;
  await Promise.race([second, until(plannedAgain)]);
  blind();
  await chain.resumeMining();
  expect((await second).reason).toBe('debt-above-max');
});

scenario('a repayment frees room under maxDebtUsd only once it is safe', lending, async (wallet, chain) => {
  await secondAccount(wallet, chain);
  await borrow(wallet, '100', { wait: 20 });
  await wallet.write('approve_set', { token: 'USDC', spender: 'aave-v3', amount: '60' });
  await mineAlone(wallet, chain, 'aave_repay', repay);
  for (const account of ['main', 'second']) {
    const refused = await borrow(wallet, '100', { account });
    expect(refused.reason).toBe('debt-above-max');
    expect(refused.message).toContain('$60');
  }
  await mineUntilSettled(wallet, chain, 'first');
  expect((await borrow(wallet, '100')).ok).toBe(true);
});

scenario('a cancelled loan counts against maxDebtUsd until that is safe', lending, async (wallet, chain) => {
  await secondAccount(wallet, chain);
  await cancelInBlock(wallet, chain, 'aave_borrow', { token: 'USDC', amount: '100', account: 'second' });
  expect((await borrow(wallet, '101')).reason).toBe('debt-above-max');
  await mineUntilSettled(wallet, chain, 'first');
  expect((await borrow(wallet, '101')).ok).toBe(true);
});

scenario('collateral stays while a cancelled loan can still land', lending, async (wallet, chain) => {
  await aaveOn(chain).giveDeposit(wallet.address, 'WBTC', 10n ** 8n);
  await cancelInBlock(wallet, chain, 'aave_borrow', { token: 'USDC', amount: '100' });
  const withdraw = () => wallet.write('aave_withdraw', { token: 'WBTC', amount: '0.997', wait: 0 });
  expect((await withdraw()).reason).toBe('account-busy');
  await mineUntilSettled(wallet, chain, 'first');
  expect((await withdraw()).ok).toBe(true);
});

scenario('an agent cannot cancel a deposit that a later loan rests on', lending, async (wallet, chain) => {
  await wallet.write('approve_set', { token: 'USDC', spender: 'aave-v3', amount: '500' });
  await mineAlone(wallet, chain, 'aave_supply', { token: 'USDC', amount: '500' });
  expect((await borrow(wallet, '100')).ok).toBe(true);
  await chain.reorg(1);
  await until(async () => (await statusOf(wallet, 'first')) === 'pending');
  const cancel = { id: 'first', wait: 0, broadcast: true, request_id: 'cancel' };
  expect((await wallet.call('tx_cancel', cancel)).reason).toBe('loan-rests-on-it');
  expect((await wallet.owner('tx_cancel', cancel)).ok).toBe(true);
});

scenario("another account's stream of payments does not keep a loan out of date", lending, async (wallet, chain) => {
  await secondAccount(wallet, chain);
  const payment = { account: 'second', to: '@alice', amount: '0.001' };
  // One lands during every read of the position.
  wallet.proxy.onExchange(async ({ calls }, next) => {
    const reply = await next();
    if (calls.some(({ method, params }) => method === 'eth_call' && /^0xca11/i.test(params[0].to)))
      await wallet.write('send', payment);
    return reply;
  });
  expect((await borrow(wallet, '1', { wait: 20 })).data.status).toBe('confirmed');
  expect(await chain.balanceOf(wallet.alice)).toBeGreaterThan(0n);
});
