import { formatAmount, formatUnits, formatUsd, larger } from '../money/amount.ts';
import type { Failure } from '../money/errors.ts';
import { block, type Case } from './case.ts';
import { type LimitSet, limitSets } from './limits.ts';

/** What a request would add to the counter of one set of limits. */
interface Charge {
  set: LimitSet;
  amount: bigint;
}

/** Longest-lasting first, so that nobody waits until tomorrow in vain. */
const hardLimits = [
  { key: 'total', reason: 'total-exceeded', span: 'in total' },
  { key: 'perDay', reason: 'per-day-exceeded', span: 'a day' },
  { key: 'perPayment', reason: 'per-payment-exceeded', span: 'a payment' },
] as const;
type HardLimit = (typeof hardLimits)[number];

const show = (amount: bigint, { pot, unit }: LimitSet): string =>
  pot.bucket === 'usd' ? `$${formatUsd(amount)}` : formatAmount(amount, unit);

const whose = ({ pot }: LimitSet): string => (pot.agent ? `${pot.agent}'s` : "the wallet's");

function spendCharges({ policy, chain, agent, facts: { spend, spendUsd } }: Case): Charge[] {
  if (!spend || spend.amount === 0n) return [];
  return limitSets(policy, chain, agent).flatMap((set) => {
    if (set.pot.bucket === spend.token.address) return [{ set, amount: spend.amount }];
    return set.pot.bucket === 'usd' && typeof spendUsd === 'bigint' ? [{ set, amount: spendUsd }] : [];
  });
}

function leftOf(c: Case, set: LimitSet, { key }: HardLimit): bigint | undefined {
  const limit = set[key];
  if (limit === null || key === 'perPayment') return limit ?? undefined;
  const { total, day } = c.usage(set.pot);
  return larger(limit - (key === 'total' ? total : day), 0n);
}

/** When the day's limits will all have room for the request, if waiting is enough. */
function freesAtMs(c: Case, charges: Charge[]): number | undefined {
  let latestMs = 0;
  for (const { set, amount } of charges) {
    if (amount > (set.perPayment ?? amount) || amount > (set.perDay ?? amount)) return undefined;
    const usage = c.usage(set.pot);
    const excess = set.perDay === null ? 0n : usage.day + amount - set.perDay;
    const atMs = excess > 0n ? usage.freesAtMs(excess) : 0;
    if (atMs === undefined) return undefined;
    latestMs = Math.max(latestMs, atMs);
  }
  return latestMs;
}

function outlook({ set, amount }: Charge, { key }: HardLimit, left: bigint, freesAt: string | undefined): string {
  if (key === 'perPayment') return 'Only the owner can raise it.';
  const cap = set.perPayment !== null && amount > set.perPayment ? set.perPayment : undefined;
  const also = cap === undefined ? '' : ` One payment may be at most ${show(cap, set)}.`;
  if (key === 'total') return `${show(left, set)} is left, and it never renews: only the owner can raise it.${also}`;
  return `${show(left, set)} is left for now.${freesAt ? ` There is room again at ${freesAt}.` : also}`;
}

function firstExceeded(c: Case, charges: Charge[]): Failure | undefined {
  for (const limit of hardLimits) {
    for (const charge of charges) {
      const { set, amount } = charge;
      const left = leftOf(c, set, limit);
      if (left === undefined || amount <= left) continue;
      const atMs = limit.key === 'perDay' ? freesAtMs(c, charges) : undefined;
      const freesAt = atMs ? new Date(atMs).toISOString() : undefined;
      const isFee = set.asset === 'fees';
      const what = isFee ? `A fee of up to ${show(amount, set)}` : show(amount, set);
      const bound = `${whose(set)} ${isFee ? 'fee ' : ''}limit of ${show(set[limit.key] ?? 0n, set)} ${limit.span}`;
      return block(
        isFee ? 'fee-limit-exceeded' : limit.reason,
        `${what} would pass ${bound}. ${outlook(charge, limit, left, freesAt)}`,
        {
          limit: limit.key,
          limit_asset: set.asset,
          ...(set.pot.agent && { limit_agent: set.pot.agent }),
          left: formatUnits(left, set.unit.decimals),
          ...(freesAt && { frees_at: freesAt }),
        },
      );
    }
  }
  return undefined;
}

export const withinLimits = (c: Case): Failure | undefined => firstExceeded(c, spendCharges(c));

/**
 * The chain's fee limits, measured against one bucket. `aave protect` has its own, which no agent's limit narrows.
 * It may spend a day's worth at once, because fees soar just when prices fall.
 */
export function feeRefusal(c: Case, bucket: 'fees' | 'protect-fees'): Failure | undefined {
  const amount = c.facts.feeWei;
  if (!amount) return undefined;
  const sets = limitSets(c.policy, c.chain, c.agent).filter(
    ({ pot }) => pot.bucket === 'fees' && (bucket === 'fees' || !pot.agent),
  );
  if (!sets.some(({ pot }) => !pot.agent)) {
    return block(
      'fee-limit-exceeded',
      `The policy has no fee limits for ${c.chain.name}, so no fee can be paid there.`,
    );
  }
  const charges = sets.map((set) => ({
    set: { ...set, pot: { ...set.pot, bucket }, perPayment: bucket === 'fees' ? set.perPayment : null },
    amount,
  }));
  return firstExceeded(c, charges);
}

export function thresholdQuestions(c: Case): string[] {
  return spendCharges(c).flatMap(({ set, amount }) => {
    const { askAbove, askAbovePerDay } = set;
    if (askAbove !== undefined && amount > askAbove) {
      return [`${show(amount, set)} is above ${whose(set)} threshold of ${show(askAbove, set)} a payment.`];
    }
    if (askAbovePerDay === undefined) return [];
    const day = c.usage(set.pot).day + amount;
    if (day <= askAbovePerDay) return [];
    return [
      `It brings the last 24 hours to ${show(day, set)}, above ${whose(set)} threshold of ${show(askAbovePerDay, set)}.`,
    ];
  });
}
