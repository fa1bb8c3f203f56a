import type { Payment } from '../../catalog/payment.ts';

const sameAsShown = ['kind', 'chain', 'account', 'from', 'to', 'spender', 'token', 'buy_token'] as const;

const units = (wei: string | undefined): bigint => BigInt(wei ?? 0);

/** `--max` follows interest and the fee, which never stand still, so it may be up to 0.1% more than was shown. */
function isMore(shown: Payment, fresh: Payment, isMax: boolean): boolean {
  const agreed = units(shown.amount_wei);
  return units(fresh.amount_wei) > agreed + (isMax ? agreed / 1000n : 0n);
}

/** A fee above the most that was shown, or a health factor more than 1% lower, is a new question. */
function costsMore(shown: Payment, fresh: Payment): boolean {
  const health = ({ health_factor_after: after }: Payment): number => Number(after ?? Number.POSITIVE_INFINITY);
  return Number(fresh.fee ?? 0) > Number(shown.fee_max ?? shown.fee ?? 0) || health(fresh) < health(shown) * 0.99;
}

/** The input that holds a request to the terms that a person saw, or nothing if `fresh` is worse than those. */
export function keepTo(
  shown: Payment,
  fresh: Payment,
  input: Record<string, unknown>,
): Record<string, unknown> | undefined {
  if (sameAsShown.some((key) => shown[key] !== fresh[key])) return undefined;
  if (isMore(shown, fresh, input.max === true) || costsMore(shown, fresh)) return undefined;
  // A seller names its price anew at each request.
  if (shown.kind === 'x402' && shown.amount) return { ...input, max: shown.amount };
  const floor = units(shown.min_out_wei);
  if (units(fresh.min_out_wei) >= floor) return input;
  // The price has slipped: what it took comes out of the slippage, so the minimum stays the one shown.
  const expected = units(fresh.expected_out_wei);
  return expected > floor ? { ...input, slippage_bps: Number(((expected - floor) * 10_000n) / expected) } : undefined;
}
