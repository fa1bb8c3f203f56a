import { Views } from '../../chain/multicall.ts';
import type { BlockTag } from '../../chain/reads.ts';
import type { Rpc } from '../../chain/rpc.ts';
import { usdDecimals } from '../../money/amount.ts';
import { LeashError } from '../../money/errors.ts';
import type { Address } from '../../money/token.ts';
import { oracleAbi } from './market.ts';
import { unpackConfiguration } from './pool.ts';
import { type Holding, type Position, readTotals, type Totals } from './position.ts';

/** A holding, valued as the pool values it for this account. */
export interface Valued extends Holding {
  /** Dollars (10^-8) for a whole token, by Aave's own oracle. */
  price: bigint;
  /** The share of its value that counts towards the health factor, with e-mode applied. */
  thresholdBps: bigint;
  /** Whether it counts as collateral after a supply. */
  wouldBeCollateral: boolean;
}

export interface Risk extends Totals {
  holdings: Valued[];
}

interface Category {
  thresholdBps: bigint;
  /** Since 3.2, a bit for each reserve that belongs. */
  members?: bigint;
  /** Before 3.2, an asset whose price all members share. */
  priceSource?: Address;
}

function unreadable(what: string): LeashError {
  return new LeashError('rpc_error', 'aave-unreadable', `Aave gave ${what}, so no health factor can be worked out.`);
}

async function readCategory(views: Views, { pool, eMode }: Position): Promise<Category | undefined> {
  if (eMode === 0) return undefined;
  const [members, terms, older] = await Promise.all([
    views.attempt(pool, 'getEModeCategoryCollateralBitmap', [eMode]),
    views.attempt(pool, 'getEModeCategoryCollateralConfig', [eMode]),
    views.attempt(pool, 'getEModeCategoryData', [eMode]),
  ]);
  if (terms && members !== undefined) return { thresholdBps: BigInt(terms[1]), members };
  if (!older) throw unreadable(`no terms for e-mode ${eMode}`);
  const [, threshold, , source] = older;
  return { thresholdBps: BigInt(threshold), priceSource: BigInt(source) === 0n ? undefined : source };
}

/** Values what a position holds, and the reserve that it is about to use, in one round trip. */
export async function readRisk(rpc: Rpc, position: Position, about?: Address, block?: BlockTag): Promise<Risk> {
  const views = new Views(rpc, block);
  const { pool } = position;
  const oracle = { address: position.oracle, abi: oracleAbi };
  const pendingCategory = readCategory(views, position);

  async function value(holding: Holding): Promise<Valued> {
    const [packed, ownPrice, category] = await Promise.all([
      views.read(pool, 'getConfiguration', [holding.asset]),
      views.read(oracle, 'getAssetPrice', [holding.asset]),
      pendingCategory,
    ]);
    const { ltvBps, thresholdBps, eMode, isolated } = unpackConfiguration(packed);
    const { members } = category ?? {};
    const belongs = members === undefined ? eMode === position.eMode : ((members >> BigInt(holding.id)) & 1n) === 1n;
    const special = belongs ? category : undefined;
    const price = special?.priceSource ? await views.read(oracle, 'getAssetPrice', [special.priceSource]) : ownPrice;
    if (price === 0n) throw unreadable(`no price for ${holding.asset}`);
    const startsCollateral = holding.supplied === 0n && !isolated && (ltvBps > 0n || special !== undefined);
    return {
      ...holding,
      price,
      thresholdBps: special?.thresholdBps ?? thresholdBps,
      wouldBeCollateral: holding.isCollateral || startsCollateral,
    };
  }

  const used = position.holdings.filter(
    ({ asset, isCollateral, borrowed }) => asset === about || isCollateral || borrowed,
  );
  const [totals, holdings, unit] = await Promise.all([
    readTotals(views, pool, position.wallet),
    Promise.all(used.map(value)),
    views.read(oracle, 'BASE_CURRENCY_UNIT', []),
    pendingCategory,
  ]);
  if (unit !== 10n ** BigInt(usdDecimals)) throw unreadable('prices in another unit than dollars');
  return { ...totals, holdings };
}
