import fc from 'fast-check';
import { expect, test } from 'vitest';
import { keepTo } from './terms.ts';

const shown = { kind: 'erc20_transfer', to: '0xA', token: 'USDC', amount_wei: '1000000', fee: '1', fee_max: '2' };

test('the same terms, or better ones, go ahead as typed', () => {
  const input = { to: '@alice', max: true };
  for (const change of [{}, { amount_wei: '5' }, { amount_wei: '1001000' }, { fee: '2' }]) {
    expect(keepTo(shown, { ...shown, ...change }, input)).toEqual(input);
  }
});

test.each([{ to: '0xB' }, { token: 'WBTC' }, { chain: 'base' }, { amount_wei: '1001001' }, { fee: '2.1' }])(
  '%o is a new question',
  (change) => expect(keepTo(shown, { ...shown, ...change }, { max: true })).toBeUndefined(),
);

test('a lower health factor is a new question', () => {
  const loan = { ...shown, health_factor_after: '2.250' };
  expect(keepTo(loan, { ...loan, health_factor_after: '2.249' }, {})).toEqual({});
  expect(keepTo(loan, { ...loan, health_factor_after: '2.100' }, {})).toBeUndefined();
});

test("a seller's price is capped at the one shown", () => {
  const purchase = { ...shown, kind: 'x402', amount: '1' };
  expect(keepTo(purchase, purchase, { max: '5' })).toEqual({ max: '1' });
});

test("a swap's minimum never falls below the one shown", () => {
  const minimum = (expected, bps) => (expected * BigInt(10_000 - bps)) / 10_000n;
  const quote = (out) => ({ ...shown, expected_out_wei: `${out}`, min_out_wei: `${minimum(out, 50)}` });
  const first = 10n ** 9n;
  fc.assert(
    fc.property(fc.bigInt(990_000_000n, 1_010_000_000n), (later) => {
      const kept = keepTo(quote(first), quote(later), { slippage_bps: 50 });
      if (later <= minimum(first, 50)) expect(kept).toBeUndefined();
      else expect(minimum(later, kept.slippage_bps)).toBeGreaterThanOrEqual(minimum(first, 50));
    }),
    { seed: 1 },
  );
});
