import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { ownerOperations } from '../src/catalog/owner-operations.ts';
import { type Chain, startChain } from './support/chain.ts';
import { limits, newAddress, startWallet, type Wallet } from './support/wallet.ts';

let chain: Chain;
let wallet: Wallet;
beforeAll(async () => {
  chain = await startChain();
  wallet = await startWallet(chain);
});
beforeEach(() => wallet.setPolicy({}, { assets: { USDC: limits(5, 100) } }));
afterAll(() => Promise.all([wallet?.stop(), chain?.stop()]));

const pay = (to, amount, on = wallet) => on.write('send', { to, amount, token: 'USDC' });
const fileText = () => readFileSync(wallet.files.policy, 'utf8');
const loosen = (from = 5, to = 50) =>
  writeFileSync(wallet.files.policy, fileText().replace(`perPayment: ${from}\n`, `perPayment: ${to}\n`));

test('every change takes the passphrase', async () => {
  const sample = ({ type, choices }) => choices?.[0] ?? { integer: 1, amount: '1' }[type] ?? 'x';
  const changes = Object.entries(ownerOperations).filter(([, { needs }]) => needs === 'passphrase');
  for (const [name, { fields }] of changes) {
    const required = Object.entries(fields).filter(([, field]) => field.required);
    const input = Object.fromEntries(required.map(([key, field]) => [key, sample(field)]));
    expect([name, (await wallet.call(name, input)).error]).toEqual([name, 'tty_required']);
  }
});

test('a preview needs no passphrase, and changes nothing', async () => {
  const before = fileText();
  const carol = newAddress();
  const previews = [
    await wallet.call('book_add', { name: 'carol', address: carol, preview: true }),
    await wallet.call('book_remove', { name: 'bob', preview: true }),
    await wallet.call('policy_set', { key: 'unknownRecipients', value: 'allow', preview: true }),
  ];
  expect(previews.map(({ data }) => [data.applied, ...data.loosens, ...data.tightens])).toEqual([
    [false, `Adds recipient carol: ${carol}`],
    [false, `Removes recipient bob: ${wallet.bob}`],
    [false, 'Changes unknownRecipients from deny to allow'],
  ]);
  expect(fileText()).toBe(before);
  expect((await pay(carol, '1')).reason).toBe('recipient-not-in-allowlist');
});

test("an agent's loosening is not carried in by book add or policy set", async () => {
  loosen();
  for (const [name, input] of [
    ['book_add', { name: 'carol', address: newAddress() }],
    ['book_remove', { name: 'bob' }],
    ['policy_set', { key: 'repeatWindow', value: '1m' }],
  ]) {
    expect((await wallet.owner(name, input)).reason).toBe('policy-changed-not-applied');
  }
  expect((await pay('@bob', '6')).reason).toBe('policy-changed-not-applied');
  loosen(50, 5);
  expect((await pay('@bob', '6')).reason).toBe('per-payment-exceeded');
  expect(await chain.balanceOf(wallet.bob, 'USDC')).toBe(0n);
});

test('apply enforces the text that was reviewed, whatever the file says by then', async () => {
  loosen(5, 6);
  const { data } = await wallet.call('policy_review');
  expect(data.loosens).toEqual(['Changes sandbox USDC perPayment from 5 to 6']);
  loosen(6, 50);
  await wallet.owner('policy_apply', { text: data.text });
  expect((await wallet.call('policy_show')).data.state).toBe('changed-not-applied');
  expect((await wallet.call('policy_review')).data.loosens).toEqual(['Changes sandbox USDC perPayment from 6 to 50']);
});

test('book add and policy set bind at once, keep comments and outlast a restart', async () => {
  const carol = newAddress();
  writeFileSync(wallet.files.policy, `# my notes\n${fileText()}`);
  await wallet.owner('book_add', { name: 'Carol', address: carol.toLowerCase() });
  await wallet.owner('policy_set', { key: 'chains.sandbox.assets.USDC.perPayment', value: '7' });
  await wallet.restart();
  expect((await pay('@carol', '7')).data.status).toBe('confirmed');
  await wallet.owner('book_remove', { name: '@carol' });
  expect((await pay(carol, '1')).reason).toBe('recipient-not-in-allowlist');
  expect(await chain.balanceOf(carol, 'USDC')).toBe(7_000_000n);
  expect(fileText()).toMatch(/^# my notes\n/);
});

test.each([
  ['chains.sandbox.assets.USDC.perday2', '1', /perDay/],
  ['chains.sandbox.assets.USDC.perDay', '1,000', /not an amount/],
  ['chains.sandbox.assets.USDC.perDay', '1.0000001', /more decimals/],
  ['chains.sandbox.assets.USDC.perDay', 'null', /perDay is missing/],
  ['chains.sandbox.assets.PEPE', '{ perPayment: 1, perDay: 1, total: 1 }', /not a pinned token/],
  ['agents.bot.operations', '[sned]', /"send"/],
  ['usd', '*nothing', /alias|anchor/],
  ['blocked.x.y', '1', /write a list/],
  ['usd.total', 'null', /does not set/],
])('policy set %s %s is refused, and changes nothing', async (key, value, message) => {
  const before = fileText();
  expect((await wallet.owner('policy_set', { key, value })).message).toMatch(message);
  expect(fileText()).toBe(before);
});

test('requests allow --remember pays a new payee and adds it to the book', async () => {
  await wallet.setPolicy({ unknownRecipients: 'ask' });
  const dave = newAddress();
  const id = (await pay(dave, '1')).data.approval_id;
  expect((await wallet.owner('requests_allow', { id, remember: 'alice' })).reason).toBe('name-taken');
  expect((await wallet.owner('requests_allow', { id, remember: 'dave' })).data.status).toBe('confirmed');
  expect((await pay('@dave', '2')).data.status).toBe('confirmed');
  expect(await chain.balanceOf(dave, 'USDC')).toBe(3_000_000n);
});

test('a first policy: init, check, and book add on the untouched starter only', async () => {
  const fresh = await startWallet(chain, { policy: null });
  onTestFinished(() => fresh.stop());
  const contact = { name: 'alice', address: fresh.alice };
  expect((await fresh.owner('book_add', contact)).message).toContain('leash policy init');
  expect(existsSync(fresh.files.policy)).toBe(false);
  expect((await fresh.cli(['policy', 'init', '--json'])).json.chain).toBe('sandbox');
  const starter = readFileSync(fresh.files.policy, 'utf8');
  writeFileSync(fresh.files.policy, starter.replace('deny #', 'allow #'));
  expect((await fresh.cli(['policy', 'init', '--json'])).json.reason).toBe('policy-exists');
  expect((await fresh.cli(['policy', 'check', '--json'])).json.data.policy.unknownRecipients).toBe('allow');
  expect((await fresh.owner('book_add', contact)).reason).toBe('policy-changed-not-applied');
  writeFileSync(fresh.files.policy, starter);
  expect((await fresh.owner('book_add', contact)).data.applied).toBe(true);
  expect((await fresh.write('send', { to: '@alice', amount: '0.0001' })).data.status).toBe('confirmed');
});
