import { expect } from 'vitest';
import { SENDS } from './support/proxy.ts';
import { budgetOf, scenario, usdc } from './support/scenario.ts';
import { until } from './support/until.ts';
import { limits } from './support/wallet.ts';

const once = usdc(5, { request_id: 'inv-1' });
const tight = { rules: { assets: { USDC: limits(5) } } };

async function expectOneTransfer(wallet, chain) {
  expect(await wallet.settled('inv-1')).toMatchObject({ status: 'confirmed', nonce: 0 });
  expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(5_000_000n);
  expect(await chain.nonceOf(wallet.address, 'pending')).toBe(1);
  expect(await budgetOf(wallet, 'USDC')).toMatchObject({ spent_total: '5', held: '0' });
}

const lostReplies = {
  'drops the line': (proxy) => proxy.dropReply({ methods: SENDS }),
  'answers 504': (proxy) => proxy.httpStatus(504, { methods: SENDS, forward: true }),
};
for (const [name, fault] of Object.entries(lostReplies)) {
  scenario(`the endpoint takes the transaction, then ${name}`, tight, async (wallet, chain) => {
    fault(wallet.proxy);
    const first = await wallet.write('send', once);
    expect(first).toMatchObject({ ok: true, data: { outcome: 'broadcast', tx_hash: expect.stringMatching(/^0x/) } });
    const again = await wallet.write('send', once);
    expect(again.data).toMatchObject({ outcome: 'replayed_idempotent', tx_hash: first.data.tx_hash });
    await expectOneTransfer(wallet, chain);
  });
}

scenario('one endpoint takes it and hangs, and the next says "nonce too low"', { ...tight }, async (wallet, chain) => {
  await wallet.owner('chain_set', { name: 'sandbox', rpc: [`${wallet.proxy.url}/a`, `${wallet.proxy.url}/b`] });
  wallet.proxy.geth();
  let hung = false;
  wallet.proxy.onExchange(async (exchange, next) => {
    if (exchange.path !== '/a') return next();
    if (hung) return 'drop';
    if (!exchange.calls.some(({ method }) => SENDS.includes(method))) return next();
    await next();
    hung = true;
    return 'hang';
  });
  expect((await wallet.write('send', once)).data.status).toBe('confirmed');
  await expectOneTransfer(wallet, chain);
});

const hiddenReceipts = {
  'is hidden': (proxy) => proxy.hideReceipts(),
  'cannot be looked up': (proxy) => {
    proxy.missingMethods('eth_sendRawTransactionSync');
    proxy.rpcError(
      { code: -32000, message: 'transaction indexing is in progress' },
      { methods: ['eth_getTransactionReceipt'] },
    );
  },
};
for (const [name, fault] of Object.entries(hiddenReceipts)) {
  scenario(
    `a payment whose receipt ${name} stays pending and held, also over a restart`,
    tight,
    async (wallet, chain) => {
      fault(wallet.proxy);
      expect(await wallet.write('send', { ...once, wait: 1 })).toMatchObject({ ok: true, data: { status: 'pending' } });
      await wallet.restart();
      await chain.warp(90);
      await chain.mine(3);
      expect(await wallet.call('payment_wait', { id: 'inv-1', wait: 4 })).toMatchObject({
        ok: false,
        data: { status: 'pending' },
      });
      expect((await wallet.write('send', usdc(1))).reason).toBe('total-exceeded');
      wallet.proxy.clear();
      await expectOneTransfer(wallet, chain);
    },
  );
}

/** Where the keeper is killed: at the first exchange with this method, before or after the node has it. */
const killPoints = {
  'while it plans': { methods: ['eth_estimateGas'], forward: false, retried: 'broadcast' },
  'after signing, before the node has it': { methods: SENDS, forward: false, retried: 'replayed_idempotent' },
  'after the node has it, before the reply': { methods: SENDS, forward: true, retried: 'replayed_idempotent' },
};
for (const [name, { methods, forward, retried }] of Object.entries(killPoints)) {
  scenario(`kill -9 ${name}`, tight, async (wallet, chain) => {
    const kill = async (_exchange, next) => {
      if (forward) await next();
      await wallet.kill();
      return 'drop' as const;
    };
    wallet.proxy.onExchange(kill, { methods, times: 1 });
    const lost = await wallet.cli('send @alice 5 --token USDC --broadcast --yes --request-id inv-1 --json'.split(' '));
    expect(lost).toMatchObject({ code: 1, json: { error: 'outcome_unknown' } });
    await wallet.restart();
    // Whatever was signed is finished by the unlock alone.
    if (retried !== 'broadcast') await wallet.settled('inv-1');
    expect((await wallet.write('send', once)).data).toMatchObject({ status: 'confirmed', outcome: retried });
    await expectOneTransfer(wallet, chain);
  });
}

scenario('kill -9 after the receipt, before the block is safe', tight, async (wallet, chain) => {
  expect((await wallet.write('send', once)).data).toMatchObject({ status: 'confirmed', settled: false });
  await wallet.restart();
  expect((await wallet.write('send', once)).data.outcome).toBe('replayed_idempotent');
  await expectOneTransfer(wallet, chain);
});

scenario(
  'kill -9 while it waits for the owner, and again after the yes',
  { rules: { assets: { USDC: { ...limits(5), askAbove: 1 } } } },
  async (wallet, chain) => {
    const { data } = await wallet.write('send', once);
    await wallet.restart();
    expect((await wallet.write('send', once)).data.approval_id).toBe(data.approval_id);
    wallet.proxy.onExchange(() => wallet.kill().then(() => 'drop' as const), {
      methods: ['eth_estimateGas'],
      times: 1,
    });
    expect((await wallet.owner('requests_allow', { id: data.approval_id })).error).toBe('outcome_unknown');
    await wallet.restart();
    await expectOneTransfer(wallet, chain);
  },
);

scenario('kill -9 while it is held and queued frees the hold and the id', tight, async (wallet, chain) => {
  await chain.pauseMining();
  for (let n = 0; n < 16; n++) await wallet.write('send', { to: '@bob', amount: '0.001', wait: 0, allow_repeat: true });
  const queued = wallet.write('send', once);
  await until(async () => (await budgetOf(wallet, 'USDC')).held === '5');
  await wallet.restart();
  expect((await queued).error).toBe('outcome_unknown');
  expect((await wallet.call('payment_status', { id: 'inv-1' })).data).toMatchObject({
    status: 'failed',
    reason: 'interrupted',
  });
  await chain.resumeMining();
  expect((await wallet.write('send', once)).data).toMatchObject({
    status: 'confirmed',
    outcome: 'broadcast',
    nonce: 16,
  });
  expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(5_000_000n);
});

scenario('a replay gets the first result, whatever has changed since', tight, async (wallet, chain) => {
  const twins = await Promise.all(Array.from({ length: 8 }, () => wallet.write('send', once)));
  expect(twins.map(({ data }) => data.outcome).sort()).toEqual(['broadcast', ...Array(7).fill('replayed_idempotent')]);
  await expectOneTransfer(wallet, chain);

  await wallet.setPolicy({ recipients: {} }, tight.rules);
  await wallet.call('freeze');
  wallet.proxy.reset();
  const respelled = { ...once, to: '@Alice', amount: '5.00', token: 'usdc', chain: 'sandbox', max: false };
  expect((await wallet.write('send', respelled)).data).toMatchObject({
    status: 'confirmed',
    tx_hash: twins[0].data.tx_hash,
  });
  for (const [field, value] of Object.entries({ amount: '4', to: '@bob', token: 'WBTC', memo: 'x', chain: 'base' })) {
    expect(await wallet.write('send', { ...once, [field]: value })).toMatchObject({
      error: 'idempotency_mismatch',
      data: { field },
    });
  }
  expect(wallet.proxy.calls).toEqual([]);
});

scenario(
  'an agent that forgot a payment cannot repeat it under a new id',
  { policy: { repeatWindow: '10m' } },
  async (wallet, chain) => {
    const racing = await Promise.all(['a', 'b', 'c'].map((id) => wallet.write('send', usdc(5, { request_id: id }))));
    const [paid] = racing.filter(({ ok }) => ok);
    expect(racing.filter(({ error }) => error === 'possible_duplicate')).toHaveLength(2);
    await wallet.settled(paid.data.request_id);
    await wallet.restart();
    const byAddress = usdc('5.0', { to: wallet.alice, request_id: 'd' });
    expect(await wallet.write('send', byAddress)).toMatchObject({
      error: 'possible_duplicate',
      data: { duplicate_of: paid.data.request_id },
    });
    expect((await wallet.write('send', { ...byAddress, allow_repeat: true })).ok).toBe(true);
    expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(10_000_000n);
  },
);

scenario('a broadcast needs an id, and a refusal leaves it free', tight, async (wallet, chain) => {
  expect((await wallet.call('send', usdc(5, { broadcast: true }))).error).toBe('missing_request_id');
  expect((await wallet.write('send', { ...once, amount: '6' })).error).toBe('policy_block');
  expect((await wallet.write('send', once)).ok).toBe(true);
  await expectOneTransfer(wallet, chain);
});
