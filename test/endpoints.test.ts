import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { SENDS, startProxy } from './support/proxy.ts';
import { budgetOf, scenario, usdc } from './support/scenario.ts';
import { until } from './support/until.ts';
import { limits, passphrase } from './support/wallet.ts';

const sends = (proxy) => proxy.calls.filter(({ method }) => SENDS.includes(method));

/** The exchanges that a payment waited for, leaving out the watch on earlier ones. */
async function tripsOf(wallet, act: () => Promise<unknown>) {
  await until(async () => (await budgetOf(wallet, 'fees')).held === '0');
  wallet.proxy.setDelay(20);
  wallet.proxy.reset();
  expect(await act()).toMatchObject({ ok: true });
  const isWatch = ({ calls }) => calls.some(({ method }) => method === 'eth_getTransactionReceipt') && calls.length > 1;
  return wallet.proxy.roundTrips((exchange) => !isWatch(exchange));
}

scenario('a payment takes two round trips, or three without the synchronous send', {}, async (wallet) => {
  expect(await tripsOf(wallet, () => wallet.call('balance'))).toBe(1);
  expect(await tripsOf(wallet, () => wallet.call('send', usdc(1)))).toBe(1);
  expect(await tripsOf(wallet, () => wallet.write('send', usdc(1)))).toBe(2);
  wallet.proxy.missingMethods('eth_sendRawTransactionSync');
  await wallet.write('send', usdc(2));
  expect(await tripsOf(wallet, () => wallet.write('send', usdc(3)))).toBeLessThanOrEqual(3);
});

scenario('a batch limit and missing methods are worked round, and remembered', {}, async (wallet, chain) => {
  const missing = ['eth_simulateV1', 'eth_sendRawTransactionSync', 'eth_maxPriorityFeePerGas'];
  wallet.proxy.missingMethods(...missing);
  wallet.proxy.batchLimit(2);
  expect((await wallet.write('send', usdc(1))).data.status).toBe('confirmed');
  wallet.proxy.reset();
  expect((await wallet.write('send', usdc(2))).data.status).toBe('confirmed');
  expect(wallet.proxy.calls.filter(({ method }) => missing.includes(method))).toEqual([]);
  expect(wallet.proxy.exchanges.filter(({ calls }) => calls.length > 2)).toEqual([]);
  expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(3_000_000n);
});

scenario('an endpoint that is, or becomes, another chain gets no signature', {}, async (wallet, chain) => {
  const endFault = wallet.proxy.wrongChainId();
  expect(await wallet.write('send', usdc(1))).toMatchObject({ error: 'rpc_error', reason: 'wrong-chain' });
  expect((await wallet.call('balance')).reason).toBe('wrong-chain');
  endFault();
  expect((await wallet.call('send', usdc(1))).ok).toBe(true);
  wallet.proxy.wrongChainId();
  expect((await wallet.write('send', usdc(1))).reason).toBe('wrong-chain');
  expect(sends(wallet.proxy)).toEqual([]);
  expect(await chain.nonceOf(wallet.address, 'pending')).toBe(0);
});

scenario(
  'endpoints fail over, but not to another chain, and a lagging one is not believed',
  {},
  async (wallet, chain) => {
    const second = await startProxy(chain.url);
    try {
      await wallet.owner('chain_set', { name: 'sandbox', rpc: [wallet.proxy.url, second.url] });
      await chain.mine(5);
      await chain.fund(wallet.address, { WBTC: '2' });
      wallet.proxy.lag(4);
      // Heights are compared every few seconds, and a slow answer is not waited for.
      await until(
        async () =>
          (await wallet.call('balance', { asset: 'WBTC' })).data.balances[0].balance === '2' &&
          second.calls.some(({ method }) => method === 'eth_call'),
      );
      second.httpStatus(500);
      wallet.proxy.clear();
      expect((await wallet.write('send', usdc(1))).data.status).toBe('confirmed');

      second.clear();
      second.wrongChainId();
      second.reset();
      wallet.proxy.httpStatus(503);
      expect((await wallet.write('send', usdc(2))).error).toBe('rpc_error');
      expect(sends(second)).toEqual([]);
      expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(1_000_000n);
    } finally {
      await second.stop();
    }
  },
);

scenario(
  'reads that lag three blocks cause no freeze and no overdraft',
  { funds: { ETH: '1', USDC: '10' } },
  async (wallet, chain) => {
    await chain.mine(4);
    wallet.proxy.lag(3);
    const replies = [];
    for (const amount of [4, 5, 6]) replies.push(await wallet.write('send', usdc(amount)));
    expect(replies.map(({ data, error }) => error ?? data.status)).toEqual([
      'confirmed',
      'confirmed',
      'insufficient_funds',
    ]);
    await wallet.settled(replies[1].data.request_id);
    expect((await wallet.call('policy_show')).data.frozen).toBeNull();
  },
);

scenario('a failed read is an error, never a zero', {}, async (wallet) => {
  const faults = [
    () => wallet.proxy.httpStatus(429),
    () => wallet.proxy.rpcError({ code: -32000, message: 'header not found' }, { methods: ['eth_call'] }),
    () => wallet.proxy.onCall(() => ({ result: null }), { methods: ['eth_getBalance'] }),
    () => wallet.proxy.httpStatus(200, { body: '<html>' }),
  ];
  for (const fault of faults) {
    const endFault = fault();
    expect((await wallet.call('balance')).error).toBe('rpc_error');
    endFault();
  }
});

scenario('a deposit shows as confirming until its block is safe', {}, async (wallet, chain) => {
  const row = async () => (await wallet.call('balance', { asset: 'USDC' })).data.balances[0];
  await chain.pauseMining();
  await chain.mine(3);
  await wallet.write('send', usdc(7, { request_id: 'out', wait: 0 }));
  const data =
    `0xa9059cbb${wallet.address.slice(2).padStart(64, '0')}${(7_000_000).toString(16).padStart(64, '0')}` as const;
  await chain.mine(1);
  await wallet.call('payment_wait', { id: 'out' });
  await chain.rpc('anvil_setBalance', wallet.alice, '0xde0b6b3a7640000');
  await chain.sendAs(wallet.alice, { to: chain.deployment.tokens.USDC.address, data });
  await chain.mine(1);
  expect(await row()).toMatchObject({ balance: '10000', confirming: '7' });
  await chain.mine(3);
  expect(await row()).toMatchObject({ balance: '10000', confirming: '0' });
});

const rollup = { chain: { contracts: { l1FeeOracle: '0x420000000000000000000000000000000000000F' as const } } };
scenario(
  "a rollup's L1 fee is held, limited and charged",
  { ...rollup, rules: { fees: limits('0.003', 1) } },
  async (wallet, chain) => {
    const endFault = wallet.proxy.l1Fee(2n * 10n ** 15n);
    expect((await wallet.write('send', usdc(1))).reason).toMatch(/^fee-limit-exceeded/);
    endFault();
    wallet.proxy.l1Fee(10n ** 15n);
    const { data } = await wallet.write('send', usdc(1));
    expect(BigInt(data.fee_wei)).toBe(10n ** 20n - (await chain.balanceOf(wallet.address)) + 10n ** 15n);
    await wallet.settled(data.request_id);
    expect((await budgetOf(wallet, 'fees')).spent_total).toBe(data.fee);
  },
);

scenario('no secret is in a reply, a log, the ledger or an argument', {}, async (wallet) => {
  const marker = 'MARKER7f3a9c';
  const url = `${wallet.proxy.url}/v2/${marker}?key=${marker}`;
  const seen = [await wallet.owner('chain_set', { name: 'sandbox', rpc: [url] }), await wallet.write('send', usdc(1))];
  const echo = { code: -32000, message: `bad request to ${url}`, data: marker };
  const faults = [
    () => wallet.proxy.httpStatus(401, { body: `unknown key ${marker}` }),
    () => wallet.proxy.httpStatus(500, { body: { error: echo } }),
    () => wallet.proxy.rpcError(echo),
    () =>
      wallet.proxy.rpcError(
        { code: 3, message: `execution reverted: ${url}` },
        { methods: ['eth_simulateV1', 'eth_call', 'eth_estimateGas'] },
      ),
    () => wallet.proxy.rpcError(echo, { methods: SENDS }),
    () => wallet.proxy.hang(),
  ];
  for (const [index, fault] of faults.entries()) {
    const endFault = fault();
    seen.push(...(await Promise.all([wallet.write('send', usdc(index + 2, { wait: 0 })), wallet.cli(['balance'])])));
    endFault();
  }
  seen.push(await wallet.write('send', usdc(1, { to: wallet.privateKey })));
  for (const name of ['chain_list', 'config_show', 'doctor', 'audit_export', 'requests_ledger'])
    seen.push(await wallet.owner(name));
  const files = readdirSync(wallet.home)
    .map((name) => join(wallet.home, name))
    .filter((path) => statSync(path).isFile() && path !== wallet.passphraseFile);
  const everything = JSON.stringify(seen) + files.map((path) => readFileSync(path, 'latin1')).join('');
  expect(everything).toContain('answered HTTP 401');
  expect(everything).toContain('timed out');
  for (const secret of [marker, passphrase, wallet.privateKey.slice(2, 50)])
    expect(everything.includes(secret), secret).toBe(false);
});

scenario('coin is sent on a chain that logs its transfers itself (EIP-7708)', {}, async (wallet, chain) => {
  const system = `0x${'f'.repeat(39)}e`;
  const logsOf = { both: (log) => [log, { ...log, address: system }], own: (log) => [{ ...log, address: system }] };
  for (const rewrite of Object.values(logsOf)) {
    const endFault = wallet.proxy.onCall(
      async (_call, next) => {
        const answer = await next();
        for (const call of answer.result[0].calls) call.logs = call.logs.flatMap(rewrite);
        return answer;
      },
      { methods: ['eth_simulateV1'] },
    );
    expect(await wallet.write('send', { to: '@alice', amount: '1' })).toMatchObject({ ok: true });
    endFault();
  }
  expect(await chain.balanceOf(wallet.alice)).toBe(2n * 10n ** 18n);
});

scenario("all of the coin can be sent while a rollup's estimate keeps rising", {}, async (wallet, chain) => {
  let gas = 30_000;
  wallet.proxy.onCall(() => ({ result: `0x${(gas++).toString(16)}` }), { methods: ['eth_estimateGas'] });
  expect(await wallet.write('send', { to: '@alice', max: true })).toMatchObject({ ok: true });
  expect(await chain.balanceOf(wallet.address)).toBeLessThan(10n ** 15n);
});

scenario('a chain that was reset is usable after unfreeze, also from a frozen wallet', {}, async (wallet, chain) => {
  await wallet.write('send', usdc(1, { request_id: 'before' }));
  await wallet.settled('before');
  await chain.rpc('anvil_setNonce', wallet.address, '0x0');
  await chain.mine(1);
  await wallet.call('freeze');
  await wallet.owner('unfreeze');
  // The first may have met an endpoint that lags, so it takes the second that `endpoint-behind` asks for.
  await wallet.owner('unfreeze');
  expect((await wallet.write('send', usdc(2, { wait: 0 }))).data.nonce).toBe(0);
});

scenario(
  'when a fast chain fails to name its safe block, half a minute of blocks does not stand in for it',
  { chain: { blockTimeMs: 250, depth: undefined } },
  async (wallet, chain) => {
    let asked = 0;
    const endFault = wallet.proxy.onCall(
      ({ params: [tag] }, next) =>
        tag === 'safe' && ++asked ? { error: { code: -32000, message: 'no safe' } } : next(),
      { methods: ['eth_getBlockByNumber'] },
    );
    await wallet.write('send', usdc(1, { request_id: 'p' }));
    await chain.mine(130);
    asked = 0;
    const isSettled = async () => (await wallet.call('payment_status', { id: 'p' })).data.settled;
    await until(async () => asked >= 2 || (await isSettled()));
    expect(await isSettled()).toBe(false);
    endFault();
    await wallet.settled('p');
  },
);
