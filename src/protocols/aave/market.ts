import { parseAbi } from 'viem/utils';
import { Views } from '../../chain/multicall.ts';
import type { Rpc } from '../../chain/rpc.ts';
import type { Address } from '../../money/token.ts';
import { type Pool, unpackConfiguration } from './pool.ts';

export const providerAbi = parseAbi(['function getPriceOracle() view returns (address)']);

export const positionTokenAbi = parseAbi(['function POOL() view returns (address)']);

export const oracleAbi = parseAbi([
  'function BASE_CURRENCY_UNIT() view returns (uint256)',
  'function getAssetPrice(address) view returns (uint256)',
]);

/** The parts of a reserve that never change. */
export interface Reserve {
  id: number;
  asset: Address;
  decimals: number;
  depositToken: Address;
  debtToken: Address;
}

export interface Market {
  provider: Address;
  reserves: Reserve[];
}

const known = new WeakMap<Rpc, Map<Address, Market>>();

export const knownMarket = (rpc: Rpc, pool: Pool): Market | undefined => known.get(rpc)?.get(pool.address);

/** Takes two round trips, so it is remembered for as long as the connection is. */
export async function readMarket(rpc: Rpc, pool: Pool): Promise<Market> {
  const views = new Views(rpc);
  const [provider, assets] = await Promise.all([
    views.read(pool, 'ADDRESSES_PROVIDER', []),
    views.read(pool, 'getReservesList', []),
  ]);
  const readReserve = async (asset: Address): Promise<Reserve> => {
    const [configuration, , , , , , , id, depositToken, , debtToken] = await views.read(pool, 'getReserveData', [
      asset,
    ]);
    return { id, asset, decimals: unpackConfiguration(configuration).decimals, depositToken, debtToken };
  };
  const market = { provider, reserves: await Promise.all(assets.map(readReserve)) };
  known.set(rpc, (known.get(rpc) ?? new Map()).set(pool.address, market));
  return market;
}
