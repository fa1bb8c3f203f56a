import type { Details } from '../catalog/payment.ts';
import { formatAmount, formatUnits, parseAmount } from '../money/amount.ts';
import { invalid, LeashError } from '../money/errors.ts';
import type { Quantity, Token } from '../money/token.ts';

/** Reads `AMOUNT | --max`. */
export function amountOrMax(input: { amount?: string; max?: boolean }, token: Token): bigint | 'max' {
  if (input.max && input.amount !== undefined) throw invalid('amount-and-max', 'Give an amount or max, not both.');
  if (input.max) return 'max';
  if (input.amount === undefined) throw invalid('missing-field', 'amount is missing. Give one, such as 1.5, or max.');
  return parseAmount(input.amount, token);
}

/** A figure in both units: `amount` and `amount_wei`, `received` and `received_wei`, … */
export function inBothUnits<Name extends string>(
  name: Name,
  { token, amount }: Quantity,
): Record<Name | `${Name}_wei`, string> {
  const figures = { [name]: formatUnits(amount, token.decimals), [`${name}_wei`]: amount.toString() };
  return figures as Record<Name | `${Name}_wei`, string>;
}

export function amountDetails(token: Token, amount: bigint | 'max'): Details {
  return { token: token.symbol, ...(amount === 'max' ? {} : inBothUnits('amount', { token, amount })) };
}

export function describeAmount(token: Token, amount: bigint | 'max'): string {
  return amount === 'max' ? `all ${token.symbol}` : formatAmount(amount, token);
}

export function describeParty({ address, name }: { address: string; name?: string }): string {
  return name ? `${name} (${address})` : address;
}

export function nothingToMove(token: Token, why = 'is available'): LeashError {
  return new LeashError(
    'insufficient_funds',
    'nothing-to-move',
    `No ${token.symbol} ${why}, so there is nothing to move.`,
  );
}
