import { smaller } from '../../money/amount.ts';
import type { Address } from '../../money/token.ts';
import { neededToReach } from './health.ts';
import { type Holding, type Position, withInterestMargin } from './position.ts';
import type { Risk } from './risk.ts';

/** What the wallet has available of each pinned token. */
export type Funds = ReadonlyMap<Address, bigint>;

export interface Repayment {
  asset: Address;
  amount: bigint;
  /** It reaches the target by itself. */
  suffices: boolean;
}

/** The next repayment towards `target`: one that reaches it if there is one, and of the largest debt first. */
export function nextRepayment(risk: Risk, funds: Funds, target: bigint): Repayment | undefined {
  const candidates = risk.holdings.flatMap((holding) => {
    const needed = neededToReach(risk, holding, target);
    const amount = smaller(smaller(needed, withInterestMargin(holding.borrowed)), funds.get(holding.asset) ?? 0n);
    // Otherwise anyone could burn the fee budget by sending dust.
    if (amount <= 0n || amount * 100n < needed) return [];
    const debtUsd = (holding.borrowed * holding.price) / 10n ** BigInt(holding.decimals);
    return [{ asset: holding.asset, amount, suffices: amount === needed && amount <= holding.borrowed, debtUsd }];
  });
  return candidates.toSorted((a, b) => Number(b.suffices) - Number(a.suffices) || Number(b.debtUsd - a.debtUsd))[0];
}

/** What the wallet lacks to repay the share of each debt that lifts a health factor from `below` to `target`. */
export function shortfalls(position: Position, funds: Funds, below: bigint, target: bigint): [Holding, bigint][] {
  const from = smaller(position.healthFactor, below);
  return position.holdings.flatMap((holding): [Holding, bigint][] => {
    const { asset, borrowed } = holding;
    const missing = withInterestMargin(borrowed - (borrowed * from) / target) - (funds.get(asset) ?? 0n);
    return borrowed > 0n && missing > 0n ? [[holding, missing]] : [];
  });
}
