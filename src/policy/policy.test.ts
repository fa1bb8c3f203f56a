import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { operationNames } from '../catalog/operations.ts';
import { presets } from '../chain/presets.ts';
import { policyChanges } from './diff.ts';
import { removeFromPolicy, setInPolicy, splitPath } from './edit.ts';
import { parsePolicy, samePolicy } from './parse.ts';
import { policyProblems } from './problems.ts';
import { starterPolicy } from './starter.ts';

const alice = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8';
const bob = '0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC';
const sample = `version: 1
recipients: # the book
  alice: ${alice} # rent
unknownRecipients: ask
blocked: [${bob}]
chains:
  base:
    assets:
      USDC: { perPayment: 5, perDay: 20, total: 100, askAbove: 2 } # small
      ETH: { perPayment: 0.01, perDay: 0.02, total: 0.1 }
    fees: { perPayment: 0.0005, perDay: 0.005, total: 0.05 }
    contracts: [uniswap-v3, aave-v3]
    aave: { minHealthFactor: 2.0, maxDebtUsd: 500 }
    x402:
      https://api.example.com: { payTo: "${bob}", perPayment: 0.05 }
usd: { perPayment: 25, perDay: 50, total: 500 }
agents:
  researcher:
    operations: [balance, ledger, x402]
    chains: { base: { assets: { USDC: { perPayment: 0.05, perDay: 1, total: 10 } } } }
`;
const policy = parsePolicy(sample);
const set = (path, value, text = sample) => setInPolicy(text, splitPath(path), value);

describe('parsing', () => {
  test('keeps addresses and amounts exact, and fills in the defaults', () => {
    expect(policy).toMatchObject({ recipients: { alice }, repeatWindowMs: 600_000, denyUnlimitedApprove: true });
    expect(policy.chains.base.swap).toEqual({ maxSlippageBps: 100, maxLossBps: 300 });
    const exact = parsePolicy(set('chains.base.assets.ETH.total', '9007199254740993.000000000000000001'));
    expect(exact.chains.base.assets.ETH.total).toBe('9007199254740993.000000000000000001');
  });

  test.each([
    ['CRLF and a byte order mark', `\ufeff${sample.replaceAll('\n', '\r\n')}`],
    ['code fences', `\`\`\`yaml\n${sample}\`\`\`\n`],
    ['no-break spaces', sample.replaceAll(' ', '\u00a0')],
    [
      'other case',
      sample.replace(alice, alice.toLowerCase()).replace('researcher', 'Researcher').replace('ETH', 'eth'),
    ],
    ['other spellings', `---\n${sample.replace('total: 100', 'total: "100.00"')}repeatWindow: 600 seconds\n`],
    ['another order', sample.replace('uniswap-v3, aave-v3', 'aave-v3, uniswap-v3')],
    ['a merged anchor', sample.replace('fees: {', 'fees: &f {').replace('usd: {', 'usd: { <<: *f,')],
  ])('%s mean the same', (_, text) => expect(samePolicy(parsePolicy(text), policy)).toBe(true));

  test.each([
    ['', /version: 1/],
    ['[]', /version: 1/],
    ['version: 2', /only version 1/],
    [sample.slice(0, sample.indexOf('total: 100')), /line \d+: this is not valid YAML/],
    [sample.slice(0, sample.indexOf('    fees')), /fees is missing/],
    [sample.replace('perDay: 20', 'perday: 20'), /line 9: .*"perday".*Did you mean "perDay"/],
    [sample.replace(', total: 100', ''), /total is missing/],
    [sample.replace('total: 100', 'total: 1,000'), /without commas/],
    [sample.replace('total: 100', 'total: 1e3'), /not an amount/],
    [sample.replace('total: 100', 'total: null'), /not an amount/],
    [sample.replace('ETH:', 'usdc:'), /line 10: .*also set on line 9/],
    [`${sample}blocked: []`, /also set on line 5/],
    [sample.replace(alice, alice.replace('C8', 'c8')), /line 3: .*checksum/],
    [sample.replace('example.com', 'example.com/v1'), /no path/],
    [sample.replace('2.0', '0.9'), /liquidated/],
    [`${sample}repeatWindow: 10`, /with its unit/],
    [`${sample}---\nversion: 1`, /second document/],
    [`${sample}__proto__: {}`, /unknown key/],
    ['['.repeat(100_000), /nests/],
    ['- '.repeat(5000), /nested|not valid YAML/],
    ['#'.repeat(300_000), /at most/],
    ['blocked: &a [*a]', /nested/],
    [`a: &a [${'x,'.repeat(300)}]\nb: &b [${'*a,'.repeat(300)}]\nc: [${'*b,'.repeat(300)}]`, /at most 50000/],
  ])('bad policy %# names its fault', (text, message) => expect(() => parsePolicy(text)).toThrow(message));

  test('names what this wallet does not have', () => {
    const text = sample.replace('ETH:', 'ETC:').replace('total: 100', 'total: 1.0000001').replace('ledger', 'leger');
    expect(policyProblems(parsePolicy(text.replace('{ base', '{ bsae')), presets, operationNames)).toEqual([
      expect.stringMatching(/USDC.total: 1.0000001 has more decimals/),
      expect.stringMatching(/ETC is not a pinned token.*"ETH"/),
      expect.stringMatching(/bsae is not a known chain.*"base"/),
      expect.stringMatching(/leger is not an operation.*"ledger"/),
    ]);
  });

  test.each(Object.values(presets))('the starter for $name can be applied and pays nobody', (chain) => {
    const starter = parsePolicy(starterPolicy(chain.name));
    expect(policyProblems(starter, presets, operationNames)).toEqual([]);
    expect(starter).toMatchObject({ recipients: {}, unknownRecipients: 'deny' });
  });
});

describe('changes', () => {
  const agent = 'agents.researcher';
  const seller = 'chains.base.x402.https://api.example.com';
  const ones = '{ perPayment: 1, perDay: 1, total: 1 }';
  const loosenings = [
    ['recipients.bob', bob],
    ['unknownRecipients', 'allow'],
    ['blocked', '[]'],
    ['denyUnlimitedApprove', 'false'],
    ['repeatWindow', '1m'],
    ['approvalTimeout', '2h'],
    ['chains.ethereum', `{ fees: ${ones} }`],
    ['chains.base.assets.WETH', ones],
    ['chains.base.assets.USDC.perPayment', '5.000001'],
    ['chains.base.assets.USDC.perDay', '100'],
    ['chains.base.assets.USDC.total', 'unlimited'],
    ['chains.base.assets.USDC.askAbove'],
    ['chains.base.fees.total', '1'],
    ['chains.base.contracts', `[uniswap-v3, aave-v3, ${bob}]`],
    ['chains.base.swap.maxSlippageBps', '101'],
    ['chains.base.swap.maxLossBps', 'unlimited'],
    ['chains.base.aave.minHealthFactor'],
    ['chains.base.aave.maxDebtUsd'],
    [`${seller}.perPayment`, '0.1'],
    ['chains.base.x402.https://b.example', `{ payTo: ${bob}, perPayment: 1 }`],
    ['usd'],
    [agent],
    [`${agent}.operations`],
    [`${agent}.operations`, '[balance, ledger, x402, send]'],
    [`${agent}.chains`],
    [`${agent}.chains.base.assets.ETH`, ones],
    [`${agent}.chains.base.assets.USDC.total`, '11'],
  ];
  const edit = (text, [path, value]) => (value ? set(path, value, text) : removeFromPolicy(text, splitPath(path)));

  test.each(loosenings)('%s %s loosens, and undoing it tightens', (...change) => {
    const looser = parsePolicy(edit(sample, change));
    expect(policyChanges(policy, looser)).toEqual({
      loosens: expect.arrayContaining([expect.any(String)]),
      tightens: [],
    });
    expect(policyChanges(looser, policy)).toEqual({
      tightens: expect.arrayContaining([expect.any(String)]),
      loosens: [],
    });
  });

  test.each([`${agent}.usd`, `${agent}.chains.base.fees`])('adding %s tightens', (path) => {
    expect(policyChanges(parsePolicy(set(path, ones)), policy).loosens).toHaveLength(1);
  });

  test('another address loosens, and is shown whole', () => {
    expect(policyChanges(policy, parsePolicy(set(`${seller}.payTo`, alice, set('recipients.alice', bob))))).toEqual({
      loosens: [
        `Changes recipient alice from ${alice} to ${bob}`,
        `Changes base x402 seller https://api.example.com payTo from ${bob} to ${alice}`,
      ],
      tightens: [],
    });
  });

  test('two policies differ exactly when a change is listed', () => {
    // The last edit needs an entry that others remove.
    const some = fc.subarray(loosenings.slice(0, -1), { maxLength: 3 });
    const edited = some.map((changes) => parsePolicy(changes.reduce(edit, sample)));
    const agree = (a, b) => samePolicy(a, b) === (Object.values(policyChanges(a, b)).flat().length === 0);
    fc.assert(fc.property(edited, edited, agree), { seed: 1, numRuns: 40 });
  });
});

describe('editing', () => {
  test('changes one value and nothing else', () => {
    const tidy = set('version', '1');
    for (const comment of ['# the book', '# rent', '# small']) expect(tidy).toContain(comment);
    expect(set('chains.base.assets.usdc.perDay', '30')).toBe(tidy.replace('perDay: 20', 'perDay: 30'));
    expect(removeFromPolicy(set('recipients.bob', bob), ['recipients', 'bob'])).toBe(tidy);
  });

  test('reads keys that hold dots', () => {
    expect(splitPath('chains.sepolia.assets.USDC.aave.perDay')).toEqual([
      'chains',
      'sepolia',
      'assets',
      'USDC.aave',
      'perDay',
    ]);
    expect(splitPath('chains.base.x402.https://a.b.c')).toEqual(['chains', 'base', 'x402', 'https://a.b.c']);
  });

  test.each(['recipients: {} # none', 'recipients: # none', 'recipients: [] # none', '# none'])('fills %s', (line) => {
    const text = set('recipients.alice', alice, `version: 1\n${line}\n`);
    expect(parsePolicy(text).recipients).toEqual({ alice });
    expect(text).toContain('# none');
  });

  test('an edit through an alias leaves its source alone', () => {
    const shared = sample.replace('fees: {', 'fees: &f {').replace(/^usd: .*/m, 'usd: *f');
    const edited = parsePolicy(set('usd.total', '7', shared));
    expect([edited.usd.total, edited.usd.perDay, edited.chains.base.fees.total]).toEqual(['7', '0.005', '0.05']);
  });
});
