import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startChain } from './support/chain.ts';
import { program } from './support/chat.ts';
import { pays, startModel } from './support/model.ts';
import { openTerminal } from './support/terminal.ts';
import { passphrase, runCli, startWallet } from './support/wallet.ts';

function open(env) {
  const terminal = openTerminal(program, { env });
  onTestFinished(terminal.close);
  return terminal;
}

test('on a new machine, `leash` leads through the sandbox and a model to a first payment', async () => {
  const home = mkdtempSync(join(tmpdir(), 'leash-first-'));
  const env = { HOME: home, LEASH_HOME: join(home, 'wallet') };
  const model = await startModel('openai-compatible');
  onTestFinished(async () => {
    await Promise.all([runCli(['sandbox', 'down'], env), model.close()]);
    rmSync(home, { recursive: true });
  });
  const terminal = open(env);
  await terminal.waitFor('I am Leash');
  await terminal.answer('Choose [1]: ', '');
  await terminal.waitFor('Which model');
  await terminal.answer('Choose [1]: ', '5');
  await terminal.answer('Base URL', model.url);
  await terminal.answer('API key', 'sk-wrong-marker');
  await terminal.waitFor('did not accept the API key');
  await terminal.answer('Choose [5]: ', '');
  await terminal.answer(`Base URL [${model.url}]`, '');
  await terminal.answer('API key', '');
  await terminal.answer('Choose [1]: ', 'small');
  await terminal.answer(/1 {2}mock-small\nChoose \[1\]: /, '');
  await terminal.waitFor('/help for help');
  model.script(pays('@alice', '5'));
  await terminal.answer('› ', 'pay alice 5 USDC');
  await terminal.waitFor('✓ Confirmed: Send 5 USDC to alice');
  await terminal.waitFor('│ Done.');
  expect(model.requests[0].model).toBe('mock-small');
  expect(terminal.text()).not.toContain('marker');
});

test('an interrupted first run goes on where it stopped, and a revoked agent stays cut off', async () => {
  const chain = await startChain();
  const [wallet, model] = await Promise.all([startWallet(chain, { policy: null }), startModel()]);
  onTestFinished(async () => {
    await wallet.cli(['lock']);
    await Promise.all([wallet.stop(), model.close()]);
    await chain.stop();
  });
  await wallet.kill();
  const first = open(wallet.env);
  await first.answer('Passphrase, to unlock: ', passphrase);
  await first.answer('in one payment [5]: ', '1,5');
  await first.answer(/not an amount.*\n.*\[5\]: /, '10');
  for (const usual of ['[40]: ', '[200]: ', '[4]: ', '[y/N] ', 'Choose [1]: ']) await first.answer(usual, '');
  expect(await first.waitFor('Choose [1]: ')).toMatch(
    new RegExp(`${wallet.address}[^]*Fees are paid in ETH[^]*Which model`),
  );
  first.type('\x03');
  await first.waitFor('go on from here');
  expect(await first.exited).toBe(1);
  const { data } = await wallet.call('policy_show');
  expect(data).toMatchObject({ state: 'applied', unknown_recipients: 'ask' });
  expect(data.budgets[0]).toMatchObject({
    asset: 'USDC',
    per_payment: '10',
    per_day: '40',
    total: '200',
    ask_above: '4',
    ask_above_per_day: '20',
  });
  const tokenFile = join(wallet.home, 'chat', 'token');
  expect(statSync(tokenFile).mode & 0o777).toBe(0o600);
  expect(first.text()).not.toContain(readFileSync(tokenFile, 'utf8').trim());

  const second = open(wallet.env);
  expect((await second.waitFor('Which model')).trim()).toBe('Which model');
  await second.close();

  await model.install(wallet.home);
  await wallet.owner('agent_revoke', { name: 'leash' });
  const task = await wallet.cli(['task', 'pay', '--json', '--passphrase-file', wallet.passphraseFile]);
  expect(task.json.reason).toBe('not-paired');
});
