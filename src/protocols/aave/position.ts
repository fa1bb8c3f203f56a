import { type ChainConfig, findToken } from '../../chain/config.ts';
import { Views } from '../../chain/multicall.ts';
import type { BlockTag } from '../../chain/reads.ts';
import type { Rpc } from '../../chain/rpc.ts';
import { divideUp } from '../../money/amount.ts';
import type { Address, Token } from '../../money/token.ts';
import { knownMarket, type Market, providerAbi, type Reserve, readMarket } from './market.ts';
import { type Pool, poolOf } from './pool.ts';

export interface Holding extends Reserve {
  supplied: bigint;
  borrowed: bigint;
  isCollateral: boolean;
}

/** The pool's own figures: dollars in units of 10^-8, and a health factor in 10^-18 (`maxUint256` with no debt). */
export interface Totals {
  collateralUsd: bigint;
  debtUsd: bigint;
  canBorrowUsd: bigint;
  healthFactor: bigint;
}

export interface Position extends Totals {
  pool: Pool;
  oracle: Address;
  wallet: Address;
  eMode: number;
  /** One for every reserve, also the empty ones. */
  holdings: Holding[];
}

/** A debt grows until its repayment lands; 0.1% is days of interest. */
export const withInterestMargin = (debt: bigint): bigint => divideUp(debt * 1001n, 1000n);

/** A reserve that is not pinned goes by its address, never by what it calls itself. */
export const tokenOf = ({ asset, decimals }: Reserve, chain: ChainConfig): Token =>
  findToken(chain, asset) ?? { symbol: asset, address: asset, decimals };

export async function readTotals(views: Views, pool: Pool, wallet: Address): Promise<Totals> {
  const [collateralUsd, debtUsd, canBorrowUsd, , , healthFactor] = await views.read(pool, 'getUserAccountData', [
    wallet,
  ]);
  return { collateralUsd, debtUsd, canBorrowUsd, healthFactor };
}

async function readIn(market: Market, views: Views, pool: Pool, wallet: Address): Promise<[Position, boolean]> {
  const balancesOf = ({ depositToken, debtToken }: Reserve): Promise<[bigint, bigint]> =>
    Promise.all([views.balance(depositToken, wallet), views.balance(debtToken, wallet)]);
  const [totals, flags, eMode, oracle, assets, balances] = await Promise.all([
    readTotals(views, pool, wallet),
    views.read(pool, 'getUserConfiguration', [wallet]),
    views.read(pool, 'getUserEMode', [wallet]),
    views.read({ address: market.provider, abi: providerAbi }, 'getPriceOracle', []),
    views.read(pool, 'getReservesList', []),
    Promise.all(market.reserves.map(balancesOf)),
  ]);
  const holdings = market.reserves.map((reserve, index) => {
    const [supplied, borrowed] = balances[index] as [bigint, bigint];
    return { ...reserve, supplied, borrowed, isCollateral: ((flags >> BigInt(reserve.id * 2 + 1)) & 1n) === 1n };
  });
  const current = assets.join() === market.reserves.map(({ asset }) => asset).join();
  return [{ ...totals, pool, oracle, wallet, eMode: Number(eMode), holdings }, current];
}

/** All from one block, and in one round trip once the market is known. */
export async function readPosition(rpc: Rpc, chain: ChainConfig, wallet: Address, block?: BlockTag): Promise<Position> {
  const pool = poolOf(chain);
  const views = new Views(rpc, block);
  const [position, current] = await readIn(
    knownMarket(rpc, pool) ?? (await readMarket(rpc, pool)),
    views,
    pool,
    wallet,
  );
  return current ? position : (await readIn(await readMarket(rpc, pool), views, pool, wallet))[0];
}
