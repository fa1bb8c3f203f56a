// A person at a real terminal, with a real keeper and chain.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Chain, distDir, startChain } from './support/chain.ts';
import { openTerminal } from './support/terminal.ts';
import { limits, newAddress, passphrase, startWallet, type Wallet } from './support/wallet.ts';

const rules = { assets: { USDC: { ...limits(100, 1000), askAbove: 50 } } };
let chain: Chain;
let wallet: Wallet;
beforeAll(async () => {
  chain = await startChain();
  wallet = await startWallet(chain, { rules, direct: true });
});
afterAll(async () => {
  await wallet?.stop();
  await chain?.stop();
});

const typed = (line, env = {}) =>
  openTerminal([process.execPath, join(distDir, 'leash.cjs'), ...line.split(' ')], { env: { ...wallet.env, ...env } });
const usdcOf = (address) => chain.balanceOf(address, 'USDC');
const declines = async () =>
  (await wallet.owner('audit_export')).data.entries
    .filter(({ type }) => type === 'declined')
    .map(({ data }) => data.what);

test('--broadcast previews and asks; a no sends nothing and is recorded', async () => {
  const terminal = typed('send @alice 1 --token USDC --broadcast');
  expect(await terminal.waitFor('[y/N]')).toContain(wallet.alice);
  terminal.type('\r');
  expect(await terminal.exited).toBe(1);
  expect(await chain.nonceOf(wallet.address, 'pending')).toBe(0);
  expect(await declines()).toEqual([expect.stringContaining(wallet.alice)]);
});

test('a yes prints a request id, then pays once under it', async () => {
  const terminal = typed('send @alice 1 --token USDC --broadcast');
  await terminal.answer('[y/N]', 'y');
  const [id] = /cli-\w+/.exec(await terminal.waitFor('Confirmed'));
  expect(await terminal.exited).toBe(0);
  expect(terminal.raw()).toContain('\x1b[32m');

  const again = typed(`send @alice 1 --token USDC --broadcast --request-id ${id}`, { NO_COLOR: '1' });
  expect(await again.exited).toBe(0);
  expect(again.text()).toContain('nothing new was sent');
  expect(again.raw()).not.toMatch(/\[\d+m/);
  expect(await usdcOf(wallet.alice)).toBe(1_000_000n);
});

test('a payee who changes while the question is open is asked about again', async () => {
  const other = newAddress();
  const terminal = typed('send @bob 2 --token USDC --broadcast');
  await terminal.waitFor('[y/N]');
  await wallet.setPolicy({ recipients: { alice: wallet.alice, bob: other } }, rules);
  terminal.type('y\r');
  expect(await terminal.waitFor('[y/N]')).toMatch(new RegExp(`terms changed[\\s\\S]*${other}`));
  terminal.type('n\r');
  expect(await terminal.exited).toBe(1);
  expect([await usdcOf(other), await usdcOf(wallet.bob)]).toEqual([0n, 0n]);
  await wallet.setPolicy({}, rules);
});

test('a terminal without the passphrase cannot approve, apply, export or bypass', async () => {
  await wallet.write('send', { to: '@bob', amount: '60', token: 'USDC', request_id: 'big' });
  const applied = readFileSync(wallet.files.policy, 'utf8');
  writeFileSync(wallet.files.policy, wallet.policyText());
  const stranger = newAddress();
  const tries = [
    ['requests allow big', 'y'],
    ['policy apply', 'yes'],
    ['account export main', 'a guess'],
    ['audit export', ''],
    [`send ${stranger} 1 --token USDC --policy-bypass --broadcast --yes`, ''],
  ];
  await Promise.all(
    tries.map(async ([line, guess]) => {
      const terminal = typed(line);
      await terminal.answer('Passphrase', guess);
      if (guess) await terminal.answer('not the passphrase.\nPassphrase', '');
      expect(await terminal.exited, line).toBe(1);
      expect(terminal.text()).not.toContain(wallet.privateKey.slice(2));
    }),
  );
  expect((await wallet.call('policy_show')).data.state).toBe('changed-not-applied');
  writeFileSync(wallet.files.policy, applied);
  expect((await wallet.call('payment_status', { id: 'big' })).data.status).toBe('awaiting_approval');
  expect([await usdcOf(wallet.bob), await usdcOf(stranger)]).toEqual([0n, 0n]);
});

test('the owner sees what waits before the passphrase, which is never echoed', async () => {
  const terminal = typed('requests allow big');
  expect(await terminal.waitFor('Passphrase')).toMatch(new RegExp(`60 USDC.*${wallet.bob}`));
  terminal.type(`${passphrase}\r`);
  expect(await terminal.exited).toBe(0);
  expect(terminal.text()).not.toContain(passphrase);
  expect(await typed('payment wait big').exited).toBe(0);
  expect(await usdcOf(wallet.bob)).toBe(60_000_000n);
});

test('policy apply enforces the text that it showed, not what the file became', async () => {
  const withLimit = (amount) => wallet.policyText({}, { assets: { USDC: limits(amount, 1000) } });
  writeFileSync(wallet.files.policy, withLimit(101));
  const terminal = typed('policy apply');
  expect(await terminal.waitFor('Passphrase')).toMatch(/Loosens[\s\S]*101/);
  writeFileSync(wallet.files.policy, withLimit(999));
  terminal.type(`${passphrase}\r`);
  await terminal.exited;
  const { budgets } = (await wallet.call('policy_show')).data;
  expect(budgets.find(({ asset }) => asset === 'USDC').per_payment).toMatch(/^10[01]$/);
  expect((await wallet.write('send', { to: '@bob', amount: '500', token: 'USDC' })).error).toBe('policy_block');
  await wallet.setPolicy({}, rules);
});

test('a new phrase is confirmed before it is used, and can be seen again only on a terminal', async () => {
  const terminal = typed('account create savings');
  await terminal.answer('Passphrase', passphrase);
  const words = [...(await terminal.waitFor('Press Enter')).matchAll(/\d+\. ([a-z]+)/g)].map(([, word]) => word);
  terminal.type('\r');
  await terminal.answer(/Word \d+:/, 'wrong');
  await terminal.waitFor('Press Enter');
  expect((await wallet.owner('account_list')).data.accounts).toHaveLength(1);
  terminal.type('\r');
  for (let asked = 0; asked < 3; asked++) {
    const [, place] = /Word (\d+):$/.exec(await terminal.waitFor(/Word \d+:/));
    terminal.type(`${words[place - 1]}\r`);
  }
  expect(await terminal.exited).toBe(0);

  const line = `account export savings --passphrase-file ${wallet.passphraseFile}`;
  expect((await wallet.cli([...line.split(' '), '--json'])).json.error).toBe('tty_required');
  await typed(line).waitFor(words.join(' '));
});

test('address draws a QR code on a terminal only', async () => {
  expect(await typed('address').waitFor(wallet.address)).toContain('█');
  expect((await wallet.cli(['address'])).stdout.startsWith(wallet.address)).toBe(true);
});

test('once an agent is paired, a write without a token asks for the passphrase', async () => {
  await wallet.owner('agent_add', { name: 'researcher' });
  const terminal = typed('send @alice 3 --token USDC --broadcast --yes');
  await terminal.answer('Passphrase', passphrase);
  expect(await terminal.exited).toBe(0);
  expect(await usdcOf(wallet.alice)).toBe(4_000_000n);
});
