import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { type Chain, startChain } from './support/chain.ts';
import { type ChatWallet, forEver, holdSimulation, startChatWallet } from './support/chat.ts';
import { pays } from './support/model.ts';
import type { Terminal } from './support/terminal.ts';
import { passphrase } from './support/wallet.ts';

let chain: Chain;
let wallet: ChatWallet;
let model: ChatWallet['model'];
let terminal: Terminal;

beforeAll(async () => {
  chain = await startChain();
  wallet = await startChatWallet(chain, {
    rules: { assets: { USDC: { perPayment: 20, perDay: 100, total: 100, askAbove: 10 } } },
  });
  model = wallet.model;
});
afterAll(async () => {
  await wallet.close();
  await chain.stop();
});
afterEach(() => terminal.close());

async function openChat() {
  terminal = wallet.terminal();
  await terminal.waitFor('/help for help');
  await terminal.waitFor(/\n\n› $/);
}
const lastMessage = () => model.requests.at(-1).messages.at(-1).content;

test('what is typed or pasted in advance approves nothing, and becomes the next message', async () => {
  await openChat();
  model.script(pays('@alice', '11'), { text: 'Not paid.' }, { text: 'Heard you.' });
  terminal.type('pay alice 11\ry\r\x1b[200~yes\ry\x1b[201~\ry');
  await terminal.waitFor(`Needs your approval: Send 11 USDC`);
  await terminal.answer('Approve? [y/N] ', '');
  await terminal.waitFor('✗ Denied');
  await terminal.waitFor('│ Heard you.');
  expect(lastMessage()).toBe('y\nyes\ny');
  expect(terminal.text()).not.toContain('Passphrase');
  expect([await wallet.usdcOf(wallet.alice), await wallet.waiting()]).toEqual([0, []]);
});

test('the passphrase is asked for once, and is never shown or sent', async () => {
  await openChat();
  model.script(pays('@bob', '11'), pays('@bob', '12'));
  terminal.type('pay bob\r');
  await terminal.answer('Approve? [y/N] ', 'y');
  await terminal.answer('Passphrase', `${passphrase}\ry`);
  await terminal.waitFor('✓ Confirmed: Send 11 USDC');
  await terminal.waitFor('Approve? [y/N] ');
  expect(await wallet.usdcOf(wallet.bob)).toBe(11);
  terminal.type('y\r');
  await terminal.waitFor('✓ Confirmed: Send 12 USDC');
  await terminal.waitFor(/› y\n[\s\S]*│ Done/);
  expect(terminal.text()).not.toContain(passphrase);
  await terminal.answer('› ', passphrase);
  await terminal.waitFor('not sent or saved');
  expect(JSON.stringify(model.requests)).not.toContain(passphrase);
  expect(await wallet.usdcOf(wallet.bob)).toBe(23);
});

test('the rest of a passphrase whose question ended elsewhere does not become a message', async () => {
  await openChat();
  model.script(pays('@bob', '14'));
  terminal.type('pay bob\r');
  await terminal.answer('Approve? [y/N] ', 'y');
  await terminal.waitFor('Passphrase');
  terminal.type('cor');
  await wallet.owner('requests_deny', { id: (await wallet.waiting())[0].approval_id });
  await terminal.waitFor(/│ Done.\n\n./);
  terminal.type(`${passphrase.slice(3)}\rhello\r`);
  await terminal.waitFor('│ Done.');
  expect(lastMessage()).toBe('hello');
  expect(JSON.stringify(model.requests) + terminal.text()).not.toContain(passphrase.slice(3));
});

test('Ctrl-C ends the turn and not the program; /reasoning, /new and Ctrl-D work', async () => {
  await openChat();
  model.script({ reasoning: 'Let me see now.', text: 'Thinking for ever ', until: forEver }, pays('@alice', '13'));
  terminal.type('/reasoning\rhello\r');
  await terminal.waitFor('┆ Let me see now.\n│ Thinking for ever');
  terminal.type('\x03');
  await terminal.answer('Stopped.', 'pay\rand this, which Ctrl-C takes back');
  await terminal.waitFor('Approve? [y/N] ');
  terminal.type('\x03');
  await terminal.waitFor('✗ Denied');
  await terminal.answer('Stopped.', '/new');
  await terminal.answer('fresh conversation', 'again');
  await terminal.waitFor('│ Done.\n\n› ');
  expect(model.requests).toHaveLength(3);
  expect(model.requests.at(-1).messages.slice(1)).toEqual([{ role: 'user', content: 'again' }]);
  expect(await wallet.waiting()).toEqual([]);
  terminal.type('\x04');
  expect(await terminal.exited).toBe(0);
});

test('after kill -9 mid-payment the conversation resumes, and the payment is reported once', async () => {
  await openChat();
  const second = wallet.terminal();
  await second.waitFor('held by a terminal');
  expect(await second.exited).toBe(1);

  const { reached, release } = holdSimulation(wallet);
  model.script(pays('@alice', '7'));
  terminal.type('pay alice seven\r');
  await reached;
  process.kill(Number(/^pid (\d+)/.exec(terminal.text())[1]), 'SIGKILL');
  await terminal.exited;
  terminal = wallet.terminal();
  await terminal.waitFor('› pay alice seven');
  await terminal.waitFor('working');
  release();
  await terminal.answer('✓ Confirmed: Send 7 USDC', 'did it work?');
  await terminal.waitFor('│ Done.');
  expect(lastMessage()).toMatch(/7 USDC.*is now confirmed/);
  expect(await wallet.usdcOf(wallet.alice)).toBe(7);
});
