import fc from 'fast-check';
import { getAddress } from 'viem/utils';
import { expect, test } from 'vitest';
import { operationNames } from '../catalog/operations.ts';
import { coinOf, findToken } from '../chain/config.ts';
import { presets } from '../chain/presets.ts';
import { setInPolicy, splitPath } from './edit.ts';
import { enabledOperations } from './operations.ts';
import { parsePolicy } from './parse.ts';
import { feeRefusal, firstRefusal, questions } from './rules.ts';

const alice = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8';
const own = '0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266';
const stranger = '0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC';
const villain = '0x90F79bf6EB2c4f870365E785982E1f101E93b906';
const twinOf = (address) => getAddress(`${address.slice(0, 6)}${'0'.repeat(32)}${address.slice(-4)}`.toLowerCase());
const text = `version: 1
recipients: { alice: ${alice} }
blocked: [${villain}]
chains:
  base:
    assets:
      USDC: { perPayment: 5, perDay: 20, total: 100, askAbove: 2, askAbovePerDay: 10 }
      ETH: { perPayment: 1, perDay: 1, total: 1 }
    fees: { perPayment: 0.001, perDay: 0.002, total: 0.05 }
    contracts: [uniswap-v3, aave-v3, ${alice}]
    aave: { minHealthFactor: 2.0, maxDebtUsd: 500 }
    x402: { "https://api.example.com": { payTo: ${stranger}, perPayment: 0.05 } }
usd: { perPayment: 25, perDay: 50, total: 500 }
agents:
  Scout:
    operations: [send, aave]
    chains: { base: { assets: { USDC: { perPayment: 1, perDay: 2, total: 999 } } } }
`;
const policy = parsePolicy(text);
const policyWith = (path, value) => parsePolicy(setInPolicy(text, splitPath(path), value));
const chain = presets.base;
const usdc = (amount) => ({ token: findToken(chain, 'USDC'), amount: BigInt(Math.round(amount * 1e6)) });
const used =
  (bucket, day, total = day) =>
  (pot) => ({
    ...(pot.bucket === bucket ? { day, total } : { day: 0n, total: 0n }),
    held: 0n,
    freesAtMs: () => 86_400_000,
  });
const usedUsdc = (day, total = day) => used(usdc(0).token.address, usdc(day).amount, usdc(total).amount);
const caseOf = (facts, more) => ({
  ...{ policy, agent: 'local', operation: 'send', chain, accounts: [{ name: 'main', address: own }] },
  ...{ usage: usedUsdc(0), facts, ...more },
});
const loan = (healthFactor, debtUsd) => ({
  loan: { healthFactor, debtUsd, advise: () => ({ sentence: 'Borrow less.', command: 'leash aave borrow USDC 1' }) },
});
const origin = 'https://api.example.com';
const anyone = policyWith('unknownRecipients', 'allow');

test.each([
  [undefined, { recipient: alice, spend: usdc(5), spendUsd: 5n * 10n ** 8n, feeWei: 10n ** 15n }],
  [undefined, { recipient: own, spend: usdc(1) }],
  [undefined, { recipient: stranger }, { policy: anyone }],
  ['operation-not-enabled', {}, { agent: 'scout', operation: 'swap' }],
  [undefined, {}, { agent: 'scout', operation: 'aave_repay' }],
  ['recipient-blocked', { recipient: villain }, { policy: anyone }],
  ['recipient-blocked', { recipient: own }, { policy: policyWith('blocked', own) }],
  ['recipient-blocked', { x402: { origin, payTo: villain } }],
  ['recipient-blocked', { allowance: { spender: villain, amount: 1n } }],
  [undefined, { allowance: { spender: villain, amount: 0n } }],
  ['recipient-look-alike', { recipient: twinOf(alice) }, { policy: anyone }],
  ['recipient-look-alike', { recipient: twinOf(own) }, { policy: policyWith('unknownRecipients', 'ask') }],
  ['recipient-not-in-allowlist', { recipient: stranger, spend: usdc(1000) }],
  ['asset-not-in-policy', { touches: [findToken(chain, 'WETH')] }],
  ['asset-not-in-policy', {}, { chain: presets.ethereum }],
  ['asset-not-in-policy', { spend: { token: coinOf(chain), amount: 1n } }, { agent: 'scout' }],
  ['contract-not-in-allowlist', { contracts: ['0x'] }],
  ['contract-not-in-allowlist', { allowance: { spender: stranger, amount: 1n } }],
  [undefined, { allowance: { spender: stranger, amount: 1n, protocol: 'aave-v3' } }],
  ['unlimited-approve-denied', { allowance: { spender: alice, amount: 2n ** 256n - 2n } }],
  ['slippage-above-max', { swap: { slippageBps: 101 } }],
  [undefined, { swap: { slippageBps: 100, lossBps: 300 } }],
  ['loss-above-max', { swap: { slippageBps: 1, lossBps: 301 } }],
  ['price-unavailable', { swap: { slippageBps: 1, lossBps: 'unknown' } }],
  ['hf-would-drop-below-min:1.500<2.0', loan(1_499_999_980_000_000_000n)],
  ['hf-would-drop-below-min:1.999<2.0', loan(2n * 10n ** 18n - 1n)],
  [undefined, loan(2n * 10n ** 18n, 500n * 10n ** 8n)],
  ['debt-above-max', loan(3n * 10n ** 18n, 500n * 10n ** 8n + 1n)],
  ['origin-not-in-allowlist', { x402: { origin: 'constructor' } }],
  ['payee-mismatch', { x402: { origin, payTo: alice } }],
  [undefined, { x402: { origin, payTo: stranger }, spend: usdc(0.05) }],
  ['per-payment-exceeded', { x402: { origin, payTo: stranger }, spend: usdc(0.050001) }],
  ['per-payment-exceeded', { spend: usdc(5.000001) }],
  ['per-day-exceeded', { spend: usdc(6) }, { usage: usedUsdc(15) }],
  ['total-exceeded', { spend: usdc(6) }, { usage: usedUsdc(15, 95) }],
  ['per-payment-exceeded', { spend: usdc(1.5) }, { agent: 'scout' }],
  ['total-exceeded', { spend: usdc(1.5) }, { agent: 'scout', usage: usedUsdc(2, 99) }],
  ['per-payment-exceeded', { spend: usdc(1), spendUsd: 26n * 10n ** 8n }],
  ['price-unavailable', { spend: usdc(1), spendUsd: 'unknown' }],
  [undefined, { spend: usdc(1), spendUsd: 'unknown' }, { chain: { ...chain, testnet: true } }],
  ['fee-limit-exceeded', { feeWei: 10n ** 15n + 1n }],
  ['fee-limit-exceeded', { feeWei: 1n }, { usage: used('fees', 2n * 10n ** 15n) }],
])('case %#: %s', (reason, facts, more) => expect(firstRefusal(caseOf(facts, more))?.reason).toBe(reason));

test('a refusal says what is left, and promises room only where waiting helps', () => {
  const refusal = (amount) => firstRefusal(caseOf({ spend: usdc(amount) }, { usage: usedUsdc(18) }));
  expect(refusal(3).data).toMatchObject({ left: '2', frees_at: '1970-01-02T00:00:00.000Z' });
  expect(refusal(6).data.frees_at).toBeUndefined();
  expect(refusal(6).message).toContain('at most 5 USDC');
});

test('a payment passes exactly when it fits all three limits', () => {
  const fits = (amount, day, older) => {
    const refusal = firstRefusal(caseOf({ spend: usdc(amount) }, { usage: usedUsdc(day, day + older) }));
    return !refusal === (amount <= 5 && day + amount <= 20 && day + older + amount <= 100);
  };
  fc.assert(fc.property(fc.integer({ min: 1, max: 7 }), fc.nat(22), fc.nat(100), fits), { seed: 1, numRuns: 500 });
});

test('protect has a fee budget of its own', () => {
  const spent = (bucket) => caseOf({ feeWei: 1n }, { usage: used(bucket, 10n ** 18n) });
  expect(feeRefusal(spent('fees'), 'protect-fees')).toBeUndefined();
  expect(feeRefusal(spent('protect-fees'), 'protect-fees').reason).toBe('fee-limit-exceeded');
  expect(feeRefusal(caseOf({ feeWei: 1n }, { chain: presets.ethereum }), 'protect-fees')).toBeDefined();
});

test('the owner is asked past a threshold, and about a stranger', () => {
  expect(questions(caseOf({ recipient: alice, spend: usdc(2) }, { usage: usedUsdc(8) }))).toEqual([]);
  expect(questions(caseOf({ spend: usdc(2.000001) }))).toEqual([expect.stringContaining('2 USDC a payment')]);
  expect(questions(caseOf({ spend: usdc(1) }, { usage: usedUsdc(9.5) }))).toEqual([
    expect.stringContaining('10.5 USDC'),
  ]);
  const asking = { policy: policyWith('unknownRecipients', 'ask') };
  expect(questions(caseOf({ recipient: stranger }, asking))).toEqual([expect.stringContaining(stranger)]);
});

test('only operations that can be used are offered', () => {
  const aave = ['positions', 'rates', 'supply', 'withdraw', 'borrow', 'repay'].map((verb) => `aave_${verb}`);
  expect(enabledOperations(policy, 'scout', operationNames)).toEqual(['send', ...aave]);
  const plain = enabledOperations(parsePolicy('version: 1'), 'local', operationNames);
  expect(plain.filter((name) => /swap|aave|x402|approve/.test(name))).toEqual(['approve_show', 'approve_revoke']);
});
