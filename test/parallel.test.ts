import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'vitest';
import { SENDS } from './support/proxy.ts';
import { budgetOf, scenario, usdc } from './support/scenario.ts';
import { until } from './support/until.ts';
import { limits } from './support/wallet.ts';

/** Each from a process of its own. */
async function race(wallet, count: number, amount: (index: number) => string) {
  const running = [];
  for (let index = 0; index < count; index++) {
    const flags = `--token USDC --broadcast --yes --allow-repeat --json --wait 50 --request-id r${index}`;
    running.push(wallet.cli(`send @alice ${amount(index)} ${flags}`.split(' ')));
    // Starting a process blocks this one, which is also every scenario's proxy.
    await nextTurn();
  }
  return (await Promise.all(running)).map(({ json }) => json);
}

/** Holds the first reads back for a moment, so that racers pass the check that needs no network together. */
function gather(wallet, count: number) {
  const planned = () => wallet.proxy.calls.filter(({ method }) => method === 'eth_estimateGas').length;
  const allIn = until(() => planned() >= count, { timeoutMs: 1500 }).catch(() => {});
  wallet.proxy.onExchange((_exchange, next) => allIn.then(() => next()));
}

const range = (from: number, count: number) => Array.from({ length: count }, (_, index) => from + index);
const noncesOf = (replies) =>
  replies
    .filter(({ ok }) => ok)
    .map(({ data }) => data.nonce)
    .sort((a, b) => a - b);

scenario('100 payments at once all land, with no gap', { direct: true }, async (wallet, chain) => {
  const replies = await race(wallet, 100, () => '1');
  expect(replies.filter(({ data }) => data?.status !== 'confirmed')).toEqual([]);
  expect(noncesOf(replies)).toEqual(range(0, 100));
  expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(100_000_000n);
});

scenario(
  'of 30 that race for a budget of 10, exactly 10 land',
  { rules: { assets: { USDC: limits(1, 10, 99) } } },
  async (wallet, chain) => {
    gather(wallet, 30);
    const replies = await race(wallet, 30, () => '1');
    expect(noncesOf(replies)).toEqual(range(0, 10));
    expect(replies.filter(({ reason }) => reason === 'per-day-exceeded')).toHaveLength(20);
    expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(10_000_000n);
  },
);

scenario(
  'with 40 of 50 spent, one of ten that ask for 8 passes',
  { rules: { assets: { USDC: limits(50) } } },
  async (wallet, chain) => {
    await wallet.write('send', usdc(40));
    wallet.proxy.reset();
    gather(wallet, 10);
    expect(noncesOf(await race(wallet, 10, () => '8'))).toEqual([1]);
    expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(48_000_000n);
  },
);

scenario(
  'of two sends of 0.6 from a balance of 1, one takes no nonce',
  { funds: { ETH: '1' } },
  async (wallet, chain) => {
    const replies = await Promise.all(
      [1, 2].map(() => wallet.write('send', { to: '@alice', amount: '0.6', allow_repeat: true })),
    );
    expect(replies.map(({ error }) => error).sort()).toEqual(['insufficient_funds', undefined]);
    expect(await chain.nonceOf(wallet.address, 'pending')).toBe(1);
  },
);

scenario('starting above nonce 0, a failed simulation and a 429 leave no gap', {}, async (wallet, chain) => {
  await chain.rpc('anvil_setNonce', wallet.address, '0x7');
  await chain.mine(3);
  wallet.proxy.httpStatus(429, { methods: SENDS, times: 2 });
  wallet.proxy.httpStatus(429, { methods: ['eth_estimateGas'], times: 1 });
  const replies = await race(wallet, 20, (index) => (index === 5 ? '99999' : '1'));
  expect(replies[5].error).toBe('insufficient_funds');
  expect(noncesOf(replies)).toEqual(range(7, 19));
  expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(19_000_000n);
});

scenario('at most 16 are in flight, and a freeze keeps the queued ones unsigned', {}, async (wallet, chain) => {
  await chain.pauseMining();
  const replies = Promise.all(range(1, 20).map(() => wallet.write('send', usdc(1, { allow_repeat: true, wait: 50 }))));
  await until(
    async () =>
      (await budgetOf(wallet, 'USDC')).held === '20' && (await chain.nonceOf(wallet.address, 'pending')) === 16,
  );
  expect((await wallet.call('balance', { asset: 'USDC' })).data.balances[0]).toMatchObject({
    available: '9980',
    held: '20',
  });
  await wallet.call('freeze');
  await chain.resumeMining();
  expect(noncesOf(await replies)).toEqual(range(0, 16));
  expect((await replies).filter(({ reason }) => reason === 'wallet-frozen')).toHaveLength(4);
  expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(16_000_000n);
});
