import fc from 'fast-check';
import { expect, test } from 'vitest';
import { divideUp, formatUnits, formatUsd, maxUint256, normalDecimal, parseAmount, parseUnits } from './amount.ts';
import { fromJson, toJson } from './json.ts';

const seeded = { seed: 7, numRuns: 500 };
const holds = (...property) => fc.assert(fc.property(...property), seeded);
const units = fc.oneof(fc.bigInt(0n, 10n ** 20n), fc.bigInt(0n, maxUint256));
const places = fc.oneof(fc.constantFrom(0, 6, 8, 18), fc.integer({ min: 0, max: 77 }));
const token = (decimals) => ({ symbol: 'TOK', decimals });
const zeros = fc.integer({ min: 0, max: 5 }).map((count) => '0'.repeat(count));

function reasonOf(parse) {
  try {
    return parse();
  } catch (thrown) {
    expect(thrown.error).toBe('validation_error');
    return thrown.reason;
  }
}

test('any amount of any token is read back exactly as it was shown', () => {
  holds(units, places, (amount, decimals) => {
    const shown = formatUnits(amount, decimals);
    expect(parseUnits(shown, token(decimals))).toBe(amount);
    expect(normalDecimal(shown)).toBe(shown);
  });
});

test('zeros and spaces around an amount change nothing', () => {
  holds(fc.bigInt(0n, 10n ** 30n), fc.bigInt(0n, 999_999n), zeros, zeros, (whole, fraction, before, after) => {
    const typed = ` ${before}${whole}.${`${fraction}`.padStart(6, '0')}${after}\n`;
    expect(parseUnits(typed, token(6))).toBe(whole * 1_000_000n + fraction);
  });
});

test('a digit that the token does not have is refused, never rounded', () => {
  holds(fc.bigInt(0n, 10n ** 30n), fc.bigInt(1n, 9n), fc.nat(36), (amount, digit, decimals) => {
    const typed = formatUnits(amount * 10n + digit, decimals + 1);
    expect(reasonOf(() => parseUnits(typed, token(decimals)))).toBe('too-many-decimals');
  });
});

test('nothing is read as an amount but digits with at most one point', () => {
  const text = fc.string({ unit: fc.constantFrom(...'0011259..,-+eEx_ $٣１\u00a0'), maxLength: 8 });
  holds(text, (typed) => {
    const result = reasonOf(() => parseAmount(typed, token(8)));
    if (!/^(\d+|\d*\.\d+)$/.test(typed.trim())) expect(result).toBe('bad-amount');
    else if (Number(typed) === 0) expect(result).toBe('zero-amount');
    else expect(Number(result) / 1e8).toBeCloseTo(Number(typed), 8);
  });
});

test('an amount that would wrap around in a token contract is refused', () => {
  holds(fc.bigInt(1n, maxUint256), places, (excess, decimals) => {
    const typed = formatUnits(maxUint256 + excess, decimals);
    expect(reasonOf(() => parseUnits(typed, token(decimals)))).toBe('amount-too-large');
  });
});

test('dollars are shown to the nearest cent, and a division rounds up by less than one', () => {
  holds(units, fc.bigInt(1n, 10n ** 18n), (amount, divisor) => {
    const error = BigInt(formatUsd(amount).replace(/\.(\d\d)$/, '$1')) * 1_000_000n - amount;
    expect(error > -500_000n && error <= 500_000n).toBe(true);
    const excess = divideUp(amount, divisor) * divisor - amount;
    expect(excess >= 0n && excess < divisor).toBe(true);
  });
});

test('stored amounts come back whole, and text never becomes one', () => {
  holds(units, fc.oneof(fc.string(), units.map(toJson)), (amount, memo) => {
    expect(fromJson(toJson({ amount, memo }))).toEqual({ amount, memo });
  });
});
