// Reorganisations that change more than whether a transaction is there, and nodes that disagree.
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
