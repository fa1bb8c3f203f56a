import { invalid } from './errors.ts';
import { quoted } from './text.ts';

export const maxUint256 = 2n ** 256n - 1n;

/** Dollar values are whole numbers of 10^-8 dollars, the unit of the price feeds. */
export const usdDecimals = 8;

const decimalForm = /^(?=\.?\d)(\d{0,78})(?:\.(\d{1,78}))?$/;

/** The one spelling of a decimal (`01.50` is `1.5`), or nothing if the text is not a plain decimal. */
export function normalDecimal(text: string): string | undefined {
  const match = decimalForm.exec(text.trim());
  if (!match) return undefined;
  const whole = (match[1] ?? '').replace(/^0+/, '') || '0';
  const fraction = (match[2] ?? '').replace(/0+$/, '');
  return fraction ? `${whole}.${fraction}` : whole;
}

/** Minor units of a decimal, zero included. Never rounds. */
export function parseUnits(text: string, unit: { decimals: number; symbol: string }): bigint {
  const decimal = normalDecimal(text);
  if (decimal === undefined) {
    const form = 'digits with at most one point, such as 1.5 or 1000; no sign, comma, exponent or unit';
    throw invalid('bad-amount', `${quoted(text)} is not an amount. Write ${form}.`);
  }
  const [whole = '', fraction = ''] = decimal.split('.');
  if (fraction.length > unit.decimals) {
    throw invalid(
      'too-many-decimals',
      `${decimal} has ${fraction.length} decimals and ${unit.symbol} has ${unit.decimals}. Amounts are never rounded: write at most ${unit.decimals}.`,
    );
  }
  const units = BigInt(whole + fraction.padEnd(unit.decimals, '0'));
  if (units > maxUint256) throw invalid('amount-too-large', `${quoted(text)} is more than any token can hold.`);
  return units;
}

/** Minor units of an amount to move, which must be more than zero. */
export function parseAmount(text: string, unit: { decimals: number; symbol: string }): bigint {
  const units = parseUnits(text, unit);
  if (units === 0n) throw invalid('zero-amount', 'The amount must be more than 0, such as 1.5.');
  return units;
}

export function formatUnits(units: bigint, decimals: number): string {
  if (units < 0n) return `-${formatUnits(-units, decimals)}`;
  const digits = units.toString().padStart(decimals + 1, '0');
  const point = digits.length - decimals;
  const fraction = digits.slice(point).replace(/0+$/, '');
  return digits.slice(0, point) + (fraction && `.${fraction}`);
}

/** `1.5 USDC` */
export function formatAmount(units: bigint, unit: { decimals: number; symbol: string }): string {
  return `${formatUnits(units, unit.decimals)} ${unit.symbol}`;
}

/** Dollars to the nearest cent, without a sign: `12.50`. */
export function formatUsd(usd: bigint): string {
  const cents = (usd + 500_000n) / 1_000_000n;
  return `${cents / 100n}.${(cents % 100n).toString().padStart(2, '0')}`;
}

export const smaller = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const larger = (a: bigint, b: bigint): bigint => (a > b ? a : b);
export const sum = (amounts: readonly bigint[]): bigint => amounts.reduce((a, b) => a + b, 0n);
export const divideUp = (a: bigint, b: bigint): bigint => (a + b - 1n) / b;
