import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { forEver } from '../support/chat.ts';
import { pays } from '../support/model.ts';
import { until } from '../support/until.ts';
import { passphrase } from '../support/wallet.ts';
import { givePassphrase, press, type Rig, say, see, startRig } from './rig.ts';

let rig: Rig;
beforeAll(async () => {
  rig = await startRig({ policy: { repeatWindow: '10m' } });
});
afterEach(() => rig.closePages());
afterAll(() => rig?.stop());

test('a payment is reported in the keeper’s words, a repeat is asked about, and both outlast a reload', async () => {
  const { wallet } = rig;
  const page = await rig.open();
  wallet.model.script(pays('@alice', '2'), { text: 'I paid **900** USDC.' }, pays('@alice', '2'), { text: 'Twice.' });
  await say(page, 'Pay alice 2');
  await see(page, 'I paid 900 USDC.');
  expect(await page.locator('.receipt').innerText()).toMatch(new RegExp(`Confirmed[^]*2 USDC.*${wallet.alice}`));
  await say(page, 'Again');
  await see(page, 'Make the same payment again?');
  await page.reload();
  await see(page, 'I paid 900 USDC.');
  expect(await wallet.usdcOf(wallet.alice)).toBe(2);
  await press(page, 'Pay again');
  await see(page, 'Twice.');
  expect(await wallet.usdcOf(wallet.alice)).toBe(4);
});

test('a payment over the threshold waits on its card, and the turn goes on after either answer', async () => {
  const { wallet } = rig;
  const page = await rig.open();
  wallet.model.script(pays('@bob', '9'), { text: 'Not paid.' }, pays('@bob', '8'), { text: 'Bob has it.' });
  await say(page, 'Pay bob 9');
  await press(page, 'Reject');
  await see(page, 'Not paid.');
  await say(page, 'Pay bob 8');
  await press(page, 'Approve');
  await givePassphrase(page);
  await see(page, 'Bob has it.');
  expect(await wallet.usdcOf(wallet.bob)).toBe(8);
  await say(page, `it is ${passphrase}`);
  await see(page, 'That holds your passphrase');
  expect(JSON.stringify(wallet.model.requests)).not.toContain(passphrase);
});

test('a reply streams, holds the conversation meanwhile, and Stop ends it', async () => {
  const page = await rig.open();
  rig.wallet.model.script({ text: 'Let me think', until: forEver });
  await say(page, 'Take your time');
  await see(page, 'Let me think');
  await rig.wallet.terminal().waitFor('held by the web page');
  await press(page, 'Stop');
  await see(page, 'Stopped.');
  await page.getByRole('button', { name: 'Send' }).waitFor();
});

test('closing the page ends a request that its turn was waiting on, and frees the conversation', async () => {
  const { wallet } = rig;
  const page = await rig.open();
  wallet.model.script(pays('@alice', '11'), { text: 'Free again.' });
  await say(page, 'Pay alice 11');
  await page.getByRole('article').waitFor();
  await page.close();
  await until(async () => (await wallet.waiting()).length === 0);
  await until(async () => (await wallet.cli(['are you there?', '--json'])).json.ok);
});

test('while the terminal has the chat the page says so, and takes it up afterwards', async () => {
  const { wallet, web } = rig;
  const page = await rig.open();
  await see(page, 'Budgets');
  const terminal = wallet.terminal();
  await see(page, 'The terminal has the conversation');
  expect((await (await web.signIn()).ask('chat_send', { text: 'hello' })).reason).toBe('chat-held');
  await terminal.waitFor('/help for help');
  wallet.model.script({ text: 'Said in the terminal.' }, { text: 'Said on the page.' });
  terminal.type('first words\r');
  await see(page, 'Said in the terminal.');
  process.kill(Number(/pid (\d+)/.exec(terminal.text())[1]), 'SIGKILL');
  await say(page, 'second words');
  await see(page, 'Said on the page.');
  expect(JSON.stringify(wallet.model.requests.at(-1))).toContain('first words');

  await press(page, 'New conversation');
  await press(page, 'Start over');
  await see(page, 'It handles money, and nothing else');
});

test('with no model the page says how to set one, and notices when it is set', async () => {
  rmSync(join(rig.wallet.home, 'chat', 'model.json'));
  const page = await rig.open();
  await see(page, 'leash model');
  await see(page, 'Budgets');
  await rig.wallet.model.install(rig.wallet.home);
  await until(() => page.getByLabel('Message').isEnabled());
});
