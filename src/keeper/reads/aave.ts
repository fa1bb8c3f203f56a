import type { Input } from '../../catalog/operations.ts';
import type { Positions, Result } from '../../catalog/results.ts';
import type { ChainConfig } from '../../chain/config.ts';
import { formatUsd } from '../../money/amount.ts';
import { formatHealth } from '../../protocols/aave/health.ts';
import { poolOf } from '../../protocols/aave/pool.ts';
import { tokenOf } from '../../protocols/aave/position.ts';
import { readRates } from '../../protocols/aave/rates.ts';
import { inBothUnits } from '../../protocols/amounts.ts';
import { type Assets, readAssets } from '../holdings.ts';
import type { Keeper } from '../keeper.ts';
import { protectionOf } from '../protect/status.ts';
import { accountNamed, chainNamed } from '../settings.ts';

export function positionsView(
  keeper: Keeper,
  { chain, account }: { chain: ChainConfig; account: string },
  assets: Assets,
): Positions | undefined {
  const { position } = assets;
  if (!position) return undefined;
  const held = position.holdings.filter(({ supplied, borrowed }) => supplied > 0n || borrowed > 0n);
  return {
    health_factor: formatHealth(position.healthFactor),
    collateral_usd: formatUsd(position.collateralUsd),
    debt_usd: formatUsd(position.debtUsd),
    can_borrow_usd: formatUsd(position.canBorrowUsd),
    e_mode: position.eMode,
    positions: held.map((holding) => {
      const token = tokenOf(holding, chain);
      return {
        token: token.symbol,
        ...inBothUnits('supplied', { token, amount: holding.supplied }),
        ...inBothUnits('borrowed', { token, amount: holding.borrowed }),
        collateral: holding.isCollateral,
      };
    }),
    protect: protectionOf(keeper, { chain, account }, assets),
  };
}

export async function aavePositions(keeper: Keeper, input: Input<'aave_positions'>): Promise<Positions> {
  const chain = chainNamed(keeper.settings, input.chain);
  const { name: account, address } = accountNamed(keeper.settings, input.account);
  poolOf(chain);
  return positionsView(keeper, { chain, account }, await readAssets(keeper, chain, address)) as Positions;
}

export function aaveRates(keeper: Keeper, input: Input<'aave_rates'>): Promise<Result<'aave_rates'>> {
  const chain = chainNamed(keeper.settings, input.chain);
  return readRates(keeper.rpc(chain), chain, input.token);
}
