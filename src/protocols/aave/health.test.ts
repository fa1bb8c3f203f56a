import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { aaveOn } from '../../../test/support/aave.ts';
import { deployCurrentAave } from '../../../test/support/aave-current.ts';
import { type Chain, startChain } from '../../../test/support/chain.ts';
import { Rpc } from '../../chain/rpc.ts';
import { sandboxChain } from '../../sandbox/chain-config.ts';
import { formatHealth, mostToBorrow, mostToWithdraw, predict } from './health.ts';
import { readPosition } from './position.ts';
import { readRisk } from './risk.ts';

const dollars = { WETH: 3000, WBTC: 60_000, USDC: 1 };
let chain: Chain;
beforeAll(async () => {
  chain = await startChain({ blockTime: 0 });
});
afterAll(() => chain.stop());

const units = (symbol, usd) =>
  BigInt(Math.floor((usd / dollars[symbol]) * 10 ** chain.deployment.tokens[symbol].decimals));

function seeded(seed) {
  let state = seed;
  return (low, high) => {
    state = (state * 48_271) % 2_147_483_647;
    return low + (state / 2_147_483_647) * (high - low);
  };
}

describe.each(['3.0', '3.6'])('on Aave %s', (version) => {
  test('the predicted health factor is within 0.1% of the pool’s, over seeded positions in and out of e-mode', async () => {
    const market = version === '3.0' ? chain.deployment.contracts : await deployCurrentAave(chain);
    const aave = aaveOn(chain, market);
    const config = { ...sandboxChain(chain.deployment, chain.url), contracts: { aavePool: market.aavePool } };
    const rpc = new Rpc(config);
    const between = seeded(20_270_102);
    const pick = (choices) => choices[Math.floor(between(0, choices.length))];

    for (let index = 0; index < 8; index++) {
      const user = `0x${`${version.replace('.', '')}${index}`.padStart(40, '1')}` as const;
      await chain.fund(user, { ETH: '1' });
      const inEMode = index % 2 === 1;
      if (inEMode) await aave.actAs(user, 'setUserEMode', 1);
      for (const symbol of ['WETH', 'WBTC', 'USDC'])
        await aave.giveDeposit(user, symbol, units(symbol, between(50, 9000)));
      const owed = pick(inEMode ? ['WETH', 'WBTC'] : ['WETH', 'WBTC', 'USDC']);
      await aave.actAs(user, 'borrow', owed, units(owed, (await aave.account(user)).canBorrow * between(0.1, 0.3)));

      for (const verb of ['withdraw', 'borrow'] as const) {
        const symbol = verb === 'borrow' ? owed : pick(['WETH', 'WBTC', 'USDC']);
        const { address } = chain.deployment.tokens[symbol];
        const risk = await readRisk(rpc, await readPosition(rpc, config, user), address);
        const holding = risk.holdings.find(({ asset }) => asset === address);
        const minimum = verb === 'borrow' ? between(1.3, 1.5) : between(1.6, 3);
        const amount = (verb === 'borrow' ? mostToBorrow : mostToWithdraw)(
          risk,
          holding,
          BigInt(Math.round(minimum * 1e18)),
        );
        const { healthFactor } = predict(
          risk,
          holding,
          verb === 'borrow' ? { borrowed: amount } : { supplied: -amount },
        );
        await aave.actAs(user, verb, symbol, amount);
        const { health } = await aave.account(user);
        expect(Math.abs(Number(healthFactor) / 1e18 / health - 1)).toBeLessThan(0.001);
        expect(health).toBeGreaterThan(minimum * 0.9998);
        if (verb === 'borrow') expect(health).toBeLessThan(minimum * 1.001);
      }
    }
  }, 180_000);
});

test('a health factor is shown to the nearest thousandth', () => {
  expect(formatHealth(2_249_999_980_000_000_000n)).toBe('2.250');
  expect(formatHealth(40_000_000_000_000_000n)).toBe('0.040');
  expect(formatHealth(2n ** 256n - 1n)).toBeNull();
});
