import type { Result } from '../../catalog/results.ts';
import type { ChainConfig } from '../../chain/config.ts';
import { Views } from '../../chain/multicall.ts';
import type { Rpc } from '../../chain/rpc.ts';
import { notListed, poolOf, resolveReserveToken, unpackConfiguration } from './pool.ts';

/** The pool states a yearly rate in units of 10^-27, and compounds it every second. */
const yearlyPercent = (rate: bigint): string => (Math.expm1(Number(rate) / 1e27) * 100).toFixed(2);

/** Of the pinned tokens that Aave takes, or of the one named. */
export async function readRates(rpc: Rpc, chain: ChainConfig, name?: string): Promise<Result<'aave_rates'>> {
  const pool = poolOf(chain);
  const named = name === undefined ? undefined : resolveReserveToken(chain, name);
  const views = new Views(rpc);
  const rows = (named ? [named] : chain.tokens).map(async ({ symbol, address }) => {
    const [configuration, , supplyRate, , borrowRate] = await views.read(pool, 'getReserveData', [address]);
    if (configuration === 0n) return [];
    const { canBorrow } = unpackConfiguration(configuration);
    return [
      {
        token: symbol,
        supply_apy: yearlyPercent(supplyRate),
        borrow_apy: yearlyPercent(borrowRate),
        can_borrow: canBorrow,
      },
    ];
  });
  const rates = (await Promise.all(rows)).flat();
  if (named && rates.length === 0) throw notListed(named, chain);
  return { rates };
}
