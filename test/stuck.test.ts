import { expect } from 'vitest';
import { deployRecipient } from './support/odd-tokens.ts';
import { SENDS } from './support/proxy.ts';
import { budgetOf, mineUntilSettled, scenario, usdc } from './support/scenario.ts';
import { until } from './support/until.ts';
import { limits } from './support/wallet.ts';

const payment = usdc(5, { request_id: 'p', wait: 0 });
const gwei = (count: number) => `0x${(BigInt(count) * 10n ** 9n).toString(16)}`;
const sentBytes = (wallet) => [
  ...new Set(wallet.proxy.calls.filter(({ method }) => SENDS.includes(method)).map(({ params }) => params[0])),
];
const statusOf = async (wallet, id = 'p') => (await wallet.call('payment_status', { id })).data;

scenario('a transaction that was dropped goes again as the same bytes', {}, async (wallet, chain) => {
  wallet.proxy.swallow({ times: 1 });
  const { data } = await wallet.write('send', payment);
  expect(await wallet.settled('p')).toMatchObject({ status: 'confirmed', tx_hash: data.tx_hash });
  expect(sentBytes(wallet)).toHaveLength(1);
  expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(5_000_000n);
});

scenario('a transaction that the pool holds but never mines is replaced', {}, async (wallet, chain) => {
  const parked = { error: { code: -32000, message: 'already known' } };
  wallet.proxy.onCall(({ params }, next) => (params[0] === sentBytes(wallet)[0] ? parked : next()), { methods: SENDS });
  expect((await wallet.write('send', { ...payment, wait: 30 })).data).toMatchObject({ status: 'confirmed', nonce: 0 });
  expect(sentBytes(wallet)).toHaveLength(2);
  expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(5_000_000n);
});

scenario('a speed-up keeps the nonce and is charged once', {}, async (wallet, chain) => {
  wallet.proxy.geth();
  await chain.pauseMining();
  const first = await wallet.write('send', payment);
  expect((await wallet.call('tx_speedup', { id: 'p' })).data.phase).toBe('preview');
  const faster = await wallet.write('tx_speedup', { id: 'p', request_id: 's', wait: 0 });
  expect(faster.data).toMatchObject({ status: 'pending', nonce: 0 });
  expect(faster.data.tx_hash).not.toBe(first.data.tx_hash);
  expect((await wallet.write('tx_speedup', { id: 'p', request_id: 's', wait: 0 })).data.tx_hash).toBe(
    faster.data.tx_hash,
  );
  expect((await budgetOf(wallet, 'fees')).held).toBe(faster.data.fee_max);

  const done = await mineUntilSettled(wallet, chain, 'p');
  expect(done).toMatchObject({ status: 'confirmed', tx_hash: faster.data.tx_hash });
  expect((await statusOf(wallet, first.data.tx_hash)).request_id).toBe('p');
  expect(await budgetOf(wallet, 'USDC')).toMatchObject({ spent_total: '5', held: '0' });
  expect(await budgetOf(wallet, 'fees')).toMatchObject({ spent_total: done.fee, held: '0' });
  expect(10n ** 20n - (await chain.balanceOf(wallet.address))).toBe(BigInt(done.fee_wei));
  expect((await wallet.write('tx_cancel', { id: 'p' })).reason).toBe('not-pending');
});

scenario('a cancellation frees the amount only once it is safe', {}, async (wallet, chain) => {
  wallet.proxy.geth();
  await chain.pauseMining();
  await wallet.write('send', payment);
  await wallet.write('tx_cancel', { id: 'p', wait: 0 });
  await chain.mine(1);
  await until(async () => (await statusOf(wallet)).status === 'cancelled');
  expect((await budgetOf(wallet, 'USDC')).held).toBe('5');
  await mineUntilSettled(wallet, chain, 'p');
  expect(await budgetOf(wallet, 'USDC')).toMatchObject({ spent_total: '0', held: '0' });
  expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(0n);
  expect(await wallet.write('send', payment)).toMatchObject({ ok: false, data: { status: 'cancelled' } });
});

scenario(
  'the keeper raises the fee by itself, but not past the fee limit',
  { rules: { fees: limits('0.005', 1) } },
  async (wallet, chain) => {
    const setBaseFee = async (count: number) => {
      await chain.rpc('anvil_setNextBlockBaseFeePerGas', gwei(count));
      await chain.mine(1);
    };
    await chain.pauseMining();
    const { data } = await wallet.write('send', payment);
    await setBaseFee(500);
    await until(() => wallet.proxy.calls.filter(({ method }) => method === 'eth_maxPriorityFeePerGas').length >= 3);
    expect(sentBytes(wallet)).toHaveLength(1);
    expect((await wallet.write('tx_speedup', { id: 'p' })).reason).toMatch(/^fee-limit-exceeded/);

    await setBaseFee(20);
    await until(
      async () =>
        (await chain.rpc('eth_getTransactionByHash', (await statusOf(wallet)).tx_hash)) && sentBytes(wallet).length > 1,
    );
    const done = await mineUntilSettled(wallet, chain, 'p');
    expect(done).toMatchObject({ status: 'confirmed', nonce: 0 });
    expect(done.tx_hash).not.toBe(data.tx_hash);
  },
);

scenario('a reorganisation puts a payment back to pending, and it lands once', {}, async (wallet, chain) => {
  await chain.pauseMining();
  await wallet.write('send', payment);
  await chain.mine(1);
  await until(async () => (await statusOf(wallet)).status === 'confirmed');
  await chain.reorg(1);
  await until(async () => (await statusOf(wallet)).status === 'pending');
  expect((await budgetOf(wallet, 'USDC')).held).toBe('5');
  await chain.resumeMining();
  expect((await wallet.settled('p')).status).toBe('confirmed');
  expect(sentBytes(wallet)).toHaveLength(1);
  expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(5_000_000n);
});

scenario('a nonce taken from outside fails the payment and freezes the wallet', {}, async (wallet, chain) => {
  const endFault = wallet.proxy.swallow();
  await wallet.write('send', payment);
  await chain.sendAs(wallet.address, { to: wallet.bob, value: 1n });
  endFault();
  expect(await wallet.settled('p')).toMatchObject({ status: 'failed', reason: 'nonce-taken' });
  expect(await budgetOf(wallet, 'USDC')).toMatchObject({ spent_total: '0', held: '0' });
  expect((await wallet.write('send', usdc(1))).reason).toBe('wallet-frozen');
  await wallet.owner('unfreeze');
  expect((await wallet.write('send', payment)).data.status).toBe('failed');
  expect((await wallet.write('send', usdc(1))).data).toMatchObject({ status: 'confirmed', nonce: 1 });
  expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(1_000_000n);
});

scenario(
  'a revert costs only its fee, and the fee budget ends a loop of them',
  { policy: { unknownRecipients: 'allow' }, rules: { fees: limits('0.0002') } },
  async (wallet, chain) => {
    const moody = await deployRecipient(chain);
    wallet.proxy.onCall((_call, next) => moody.setReverting(true).then(() => next()), { methods: SENDS });
    const replies = [];
    while (replies.length < 30 && replies.at(-1)?.error !== 'policy_block') {
      await moody.setReverting(false);
      await chain.mine(1);
      replies.push(await wallet.write('send', { to: moody.address, amount: '1' }));
    }
    expect(replies[0]).toMatchObject({ ok: false, error: 'tx_reverted', data: { status: 'reverted' } });
    expect(replies.at(-1).reason).toMatch(/^fee-limit-exceeded/);
    await wallet.settled(replies.at(-2).data.request_id);
    expect(await budgetOf(wallet, 'ETH')).toMatchObject({ spent_total: '0', held: '0' });
    expect(10n ** 20n - (await chain.balanceOf(wallet.address))).toBeLessThanOrEqual(2n * 10n ** 14n);
  },
);

scenario("an agent cannot speed up or cancel the owner's payment, whose fee no budget bounds", {}, async (wallet) => {
  wallet.proxy.swallow();
  await wallet.owner('send', { ...payment, broadcast: true }, { policy_bypass: true });
  for (const operation of ['tx_speedup', 'tx_cancel'])
    expect((await wallet.write(operation, { id: 'p', wait: 0 })).error).toBe('unauthorized');
  expect(sentBytes(wallet)).toHaveLength(1);
  const faster = await wallet.owner('tx_speedup', { id: 'p', request_id: 's', broadcast: true, wait: 0 });
  expect(faster.ok).toBe(true);
});

scenario('a gas limit that the L1 price has outgrown, as on Arbitrum, is raised', {}, async (wallet, chain) => {
  const { parseTransaction } = await import('viem');
  const tooLow = { error: { code: -32000, message: 'intrinsic gas too low' } };
  wallet.proxy.onCall(({ params: [raw] }, next) => (parseTransaction(raw).gas < 400_000n ? tooLow : next()), {
    methods: SENDS,
  });
  await wallet.write('send', payment);
  wallet.proxy.onCall(() => ({ result: `0x${(400_000).toString(16)}` }), { methods: ['eth_estimateGas'] });
  expect(await wallet.settled('p')).toMatchObject({ status: 'confirmed', nonce: 0 });
  expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(5_000_000n);
});

scenario('a dropped transaction goes again while the node refuses to look up receipts', {}, async (wallet, chain) => {
  const indexing = { code: -32000, message: 'transaction indexing is in progress' };
  const endFault = wallet.proxy.rpcError(indexing, { methods: ['eth_getTransactionReceipt'] });
  wallet.proxy.swallow({ times: 1 });
  await wallet.write('send', payment);
  await until(async () => (await chain.balanceOf(wallet.alice, 'USDC')) === 5_000_000n);
  endFault();
  expect((await wallet.settled('p')).status).toBe('confirmed');
});

scenario(
  'a nonce taken from outside is proved on a node that keeps only recent state',
  { chain: { depth: 30 } },
  async (wallet, chain) => {
    const pruned = { error: { code: -32000, message: 'missing trie node' } };
    wallet.proxy.onCall(
      async ({ params: [, block] }, next) =>
        Number(await chain.rpc('eth_blockNumber')) - block > 10 ? pruned : next(),
      { methods: ['eth_getTransactionCount'] },
    );
    wallet.proxy.swallow();
    await chain.pauseMining();
    await wallet.write('send', payment);
    await chain.mine(15);
    await chain.sendAs(wallet.address, { to: wallet.bob, value: 1n });
    await chain.mine(3);
    await until(async () => (await wallet.call('policy_show')).data.frozen);
    await chain.mine(30);
    expect(await wallet.settled('p')).toMatchObject({ status: 'failed', reason: 'nonce-taken' });
  },
);

scenario(
  'a cancelled payment is not made again under a new id while a reorganisation could still land it',
  { policy: { repeatWindow: '10m' } },
  async (wallet, chain) => {
    await chain.pauseMining();
    await wallet.write('send', payment);
    await wallet.write('tx_cancel', { id: 'p', wait: 0 });
    await chain.mine(1);
    await until(async () => (await statusOf(wallet)).status === 'cancelled');
    const again = { ...payment, request_id: 'again' };
    expect(await wallet.write('send', again)).toMatchObject({ error: 'possible_duplicate' });
    await mineUntilSettled(wallet, chain, 'p');
    expect((await wallet.write('send', again)).data.status).toBe('pending');
  },
);

scenario(
  'a first payment does not queue behind an outside transaction that may be dropped',
  {},
  async (wallet, chain) => {
    await chain.pauseMining();
    const outside = await chain.sendAs(wallet.address, { to: wallet.bob, value: 1n });
    expect((await wallet.write('send', payment)).reason).toBe('account-busy');
    await chain.rpc('anvil_dropTransaction', outside.transactionHash);
    expect((await wallet.write('send', payment)).data.nonce).toBe(0);
  },
);
