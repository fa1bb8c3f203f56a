import { divideUp, larger, maxUint256, smaller, sum } from '../../money/amount.ts';
import type { Risk, Valued } from './risk.ts';

export const healthDecimals = 18;
const one = 10n ** BigInt(healthDecimals);
const wholeBps = 10_000n;

/** What a request adds to one reserve's deposit and debt; negative to take away. */
export interface Change {
  supplied?: bigint;
  borrowed?: bigint;
}

export interface Outlook {
  healthFactor: bigint;
  debtUsd: bigint;
}

const unitOf = ({ decimals }: Valued): bigint => 10n ** BigInt(decimals);
const worth = (holding: Valued, amount: bigint): bigint => (amount * holding.price) / unitOf(holding);

/** Each collateral's value times its threshold: the debt at which the health factor would be 1. */
function capacityUsd({ holdings }: Risk, changed?: Valued, by = 0n): bigint {
  const shares = holdings.map((holding) => {
    const counts = holding === changed && by > 0n ? holding.wouldBeCollateral : holding.isCollateral;
    const supplied = larger(holding.supplied + (holding === changed ? by : 0n), 0n);
    return counts ? worth(holding, supplied) * holding.thresholdBps : 0n;
  });
  return sum(shares) / wholeBps;
}

/** What the pool would answer after a change. It needs no simulation, so it also covers one that would revert. */
export function predict(risk: Risk, holding: Valued, { supplied = 0n, borrowed = 0n }: Change): Outlook {
  const owesElsewhere = risk.holdings.some((other) => other !== holding && other.borrowed > 0n);
  const clearsAll = borrowed < 0n && holding.borrowed + borrowed <= 0n && !owesElsewhere;
  const debtUsd = clearsAll ? 0n : larger(risk.debtUsd + worth(holding, borrowed), 0n);
  return {
    debtUsd,
    healthFactor: debtUsd === 0n ? maxUint256 : (capacityUsd(risk, holding, supplied) * one) / debtUsd,
  };
}

/** Advice is followed a little later, when interest has added to the debt. */
const debtSoonUsd = ({ debtUsd }: Risk): bigint => divideUp(debtUsd * 10_001n, wholeBps);

/** Five digits are easier to read and type than eighteen. */
function roundedDown(amount: bigint): bigint {
  if (amount <= 0n) return 0n;
  const step = 10n ** BigInt(Math.max(0, amount.toString().length - 5));
  return amount - (amount % step);
}

export function mostToBorrow(risk: Risk, holding: Valued, minimum: bigint): bigint {
  const limitUsd = smaller((capacityUsd(risk) * one) / larger(minimum, one), risk.debtUsd + risk.canBorrowUsd);
  return roundedDown(((limitUsd - debtSoonUsd(risk)) * unitOf(holding)) / holding.price);
}

export function mostToWithdraw(risk: Risk, holding: Valued, minimum: bigint): bigint {
  if (!holding.isCollateral || holding.thresholdBps === 0n) return holding.supplied;
  const spareUsd = capacityUsd(risk) - divideUp(debtSoonUsd(risk) * larger(minimum, one), one);
  const spare = (spareUsd * wholeBps * unitOf(holding)) / (holding.thresholdBps * holding.price);
  return roundedDown(smaller(spare, holding.supplied));
}

/** How much of one debt to repay to reach `target`, with 0.1% to spare. It may be more than that debt. */
export function neededToReach(risk: Risk, holding: Valued, target: bigint): bigint {
  if (risk.healthFactor >= target) return 0n;
  const allowedUsd = (risk.debtUsd * risk.healthFactor * 1000n) / (target * 1001n);
  return divideUp((risk.debtUsd - allowedUsd) * unitOf(holding), holding.price);
}

/** To the nearest 10^-`decimals`. Aave's own rounding makes 2.25 read 2.24999998. */
export function roundHealth(healthFactor: bigint, decimals: number): bigint {
  const step = 10n ** BigInt(healthDecimals - decimals);
  return healthFactor === maxUint256 ? healthFactor : ((healthFactor + step / 2n) / step) * step;
}

/** `2.250`, or null with no debt. */
export function formatHealth(healthFactor: bigint): string | null {
  if (healthFactor === maxUint256) return null;
  const digits = roundHealth(healthFactor, 3).toString().padStart(19, '0');
  return `${digits.slice(0, -18)}.${digits.slice(-18, -15)}`;
}
