import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { ChainConfig } from '../../chain/config.ts';
import { toFailure } from '../../money/errors.ts';
import { decodeChallenge } from './challenge.ts';
import { offersIn } from './choose.ts';

const usdc = { symbol: 'USDC', decimals: 6, address: '0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913' };
const payTo = '0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC';
const chain = { name: 'base', id: 8453, tokens: [usdc] } as ChainConfig;
const good = {
  scheme: 'exact',
  network: 'eip155:8453',
  amount: '10000',
  asset: usdc.address,
  payTo,
  maxTimeoutSeconds: 60,
  extra: { name: 'USD Coin', version: '2' },
};
const seeded = { seed: 402, numRuns: 1000 };

const inHeader = (text: string) => ({
  headers: { 'payment-required': Buffer.from(text).toString('base64') },
  body: Buffer.alloc(0),
});
const withOffer = (offer: object) => inHeader(JSON.stringify({ x402Version: 2, accepts: [offer] }));

/** The first offer, or nothing after a refusal that is ours and safe to print. */
function read(reply: Parameters<typeof decodeChallenge>[0]) {
  try {
    return offersIn(decodeChallenge(reply), chain)[0];
  } catch (thrown) {
    const { error, message } = toFailure(thrown);
    expect(error).not.toBe('internal_error');
    expect(message).toMatch(/^[ -~]{1,250}$/);
    return undefined;
  }
}

test('both versions give the same terms', () => {
  const terms = { token: usdc, to: payTo, amount: 10_000n, validSeconds: 60 };
  const old = { ...good, network: 'base', amount: '1', maxAmountRequired: '10000', payTo: payTo.toLowerCase() };
  const body = Buffer.from(`\ufeff${JSON.stringify({ x402Version: 1, accepts: [old] })}`);
  expect(read({ headers: {}, body })).toMatchObject(terms);
  expect(read(withOffer(good))).toMatchObject(terms);
});

test('whatever one field holds, the offer is refused or exactly within bounds', () => {
  const nearly = fc.oneof(fc.stringMatching(/^[-+ ]?(0x)?[0-9.e]{1,90}\s?$/), fc.bigInt().map(String), fc.double());
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(good)), fc.oneof(fc.jsonValue(), nearly), (field, value) => {
      const offered = { ...good, [field]: value };
      const offer = read(withOffer(offered));
      if (!offer) return;
      expect(['amount', 'maxTimeoutSeconds']).toContain(field);
      expect(offer.amount.toString()).toBe(offered.amount);
      expect(offer.amount > 0n && offer.amount < 2n ** 256n).toBe(true);
      expect(Number.isInteger(offer.validSeconds) && offer.validSeconds >= 1 && offer.validSeconds <= 300).toBe(true);
    }),
    seeded,
  );
});

test('any other bytes or JSON are refused', () => {
  const shaped = fc.record({ x402Version: fc.constantFrom(1, 2, '2', 3), accepts: fc.array(fc.jsonValue()) });
  const texts = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.json(),
    shaped.map((value) => JSON.stringify(value)),
  );
  fc.assert(
    fc.property(texts, (text) => !read(inHeader(text)) && !read({ headers: {}, body: Buffer.from(text) })),
    { ...seeded, numRuns: 300 },
  );
  const deep = `${'['.repeat(100_000)}${']'.repeat(100_000)}`;
  expect(read(inHeader(`{"x402Version":2,"resource":${deep},"accepts":[${JSON.stringify(good)}]}`))).toBeUndefined();
});
