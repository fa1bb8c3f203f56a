import { statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ownerOperations } from '../src/catalog/owner-operations.ts';
import { type Chain, startChain } from './support/chain.ts';
import { program } from './support/chat.ts';
import { openTerminal } from './support/terminal.ts';
import { until } from './support/until.ts';
import { limits, newAddress, passphrase, startWallet, type Wallet } from './support/wallet.ts';
import { startWeb, type Web } from './support/web.ts';

let chain: Chain;
let wallet: Wallet;
let web: Web;
let owner: Awaited<ReturnType<Web['signIn']>>;

beforeAll(async () => {
  chain = await startChain();
  wallet = await startWallet(chain, { rules: { assets: { USDC: { ...limits(50, 500), askAbove: 5 } } } });
  web = await startWeb(wallet.env);
  owner = await web.signIn(web.link);
});

afterAll(async () => {
  await web?.stop();
  await wallet?.stop();
  await chain?.stop();
});

const isFrozen = async () => (await wallet.call('overview')).data.frozen !== null;

test('a link works once, and becomes a cookie that scripts and other sites cannot use', async () => {
  expect(web.link).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{43}$/);
  expect(owner.login.headers['set-cookie'][0]).toMatch(/; Path=\/api; HttpOnly; SameSite=Strict$/);
  for (const token of [web.link.split('=')[1], 'made-up', '']) {
    const again = await web.send('/login', { token });
    expect([again.status, again.headers['set-cookie']]).toEqual([401, undefined]);
  }
  expect(statSync(join(wallet.home, 'web.sock')).mode & 0o077).toBe(0);
});

test.each([
  ['another host', { host: 'rebound.example' }, 403],
  ['another port as host', { host: '127.0.0.1:1' }, 403],
  ['another origin', { origin: 'https://site.example' }, 403],
  ['another local origin', { origin: 'http://127.0.0.1:1' }, 403],
  ['an opaque origin', { origin: 'null' }, 403],
  ['no custom header', { 'x-leash-key': undefined }, 403],
  ['a form', { 'content-type': 'text/plain' }, 415],
  ['the cookie without its key', { 'x-leash-key': 'guess' }, 401],
  ['the key without its cookie', { cookie: undefined }, 401],
])('a request with %s is refused', async (_name, change, status) => {
  for (const path of ['/api/freeze', '/api/events', '/api/requests_ledger']) {
    expect((await web.send(path, {}, { ...owner.headers, ...change })).status).toBe(status);
  }
  expect(await isFrozen()).toBe(false);
});

test('the page has nothing inline, and every reply carries the policy', async () => {
  const page = await web.send('/');
  expect(page.content).not.toMatch(/<style|style=|<script(?![^>]* src=)| on\w+=/);
  const refused = await web.send('/', undefined, { host: 'rebound.example' });
  expect(refused.status).toBe(403);
  for (const { headers } of [
    page,
    refused,
    await web.send('/nothing'),
    await web.send('/api/freeze', '{', owner.headers),
  ]) {
    expect(headers['content-security-policy']).toMatch(/^default-src 'self';.* frame-ancestors 'none'/);
  }
});

test('bad bodies are named, and only the listed operations can be reached', async () => {
  expect((await web.send('/api/freeze', '{', owner.headers)).json.reason).toBe('bad-json');
  expect((await web.send('/api/chat_send', { text: 'x'.repeat(70_000) }, owner.headers)).status).toBe(413);
  expect((await owner.ask('freeze', { policy_bypass: true })).reason).toBe('unknown-field');
  const reached = [];
  for (const name of [...Object.keys(ownerOperations), 'send', 'constructor']) {
    if ((await owner.ask(name, { probe: true })).reason !== 'no-such-path') reached.push(name);
  }
  expect(reached.sort().join(' ')).toBe(
    'book_add book_remove passphrase_check policy_set requests_ledger token_list unfreeze',
  );
});

test('loosening takes the passphrase, and a preview does not', async () => {
  const input = { name: 'carol', address: newAddress() };
  const names = async () => (await wallet.call('book_list')).data.recipients.map(({ name }) => name);
  expect((await owner.ask('book_add', { ...input, preview: true })).data.loosens).toHaveLength(1);
  expect((await owner.ask('book_add', input)).ok).toBe(false);
  expect((await owner.ask('book_add', { ...input, passphrase: 'not the passphrase' })).reason).toBe('wrong-passphrase');
  expect(await names()).not.toContain('carol');
  expect((await owner.ask('book_add', { ...input, passphrase })).ok).toBe(true);
  expect(await names()).toContain('carol');
  expect(web.output()).not.toContain(passphrase);
});

test('a card is answered once, with its own id, by the browser that was shown it', async () => {
  const [page, other] = await Promise.all([owner.listen(), web.signIn()]);
  const { approval_id } = (await wallet.write('send', { to: '@alice', amount: '7', token: 'USDC' })).data;
  const cardAfter = (old?) => until(() => page.latest('wallet').cards.find(({ id }) => id !== old)?.id);
  const first = await cardAfter();
  expect((await owner.ask('approve', { card: approval_id, passphrase })).reason).toBe('stale-card');
  expect((await other.ask('approve', { card: first, passphrase })).reason).toBe('stale-card');
  expect((await owner.ask('approve', { card: first })).ok).toBe(false);
  expect((await owner.ask('approve', { card: first, passphrase })).reason).toBe('stale-card');
  expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(0n);

  const card = await cardAfter(first);
  const replies = await Promise.all([1, 2, 3].map(() => owner.ask('approve', { card, passphrase })));
  expect(replies.map(({ reason = 'ok' }) => reason).sort()).toEqual(['ok', 'stale-card', 'stale-card']);
  await until(async () => (await chain.balanceOf(wallet.alice, 'USDC')) === 7_000_000n);
  page.close();
});

test('on a terminal it asks to unlock, and a second run prints a fresh link and ends', async () => {
  await wallet.kill();
  const terminal = openTerminal([...program, 'web'], { env: wallet.env });
  try {
    await terminal.answer('Passphrase, to unlock', passphrase);
    await terminal.waitFor('already running');
    expect(await terminal.exited).toBe(0);
    const login = await web.signIn(/http:\S+/.exec(terminal.text())[0]);
    expect((await login.ask('requests_ledger')).ok).toBe(true);
  } finally {
    await wallet.cli(['lock']);
    await wallet.unlock();
  }
});

test('a fifth page pauses the oldest', async () => {
  const pages = [];
  for (let count = 0; count < 5; count++) pages.push(await owner.listen());
  await until(() => pages[0].latest('paused'));
  expect(pages.filter((page) => page.latest('paused'))).toHaveLength(1);
  for (const page of pages) page.close();
});

test('a bad or busy port is named, and a killed console leaves nothing in the way', async () => {
  expect((await wallet.cli(['web', '--json'], { LEASH_WEB_PORT: '47 47' })).json.reason).toBe('bad-port');
  await web.stop('SIGKILL');
  const busy = await wallet.cli(['web', '--json'], { LEASH_WEB_PORT: new URL(wallet.proxy.url).port });
  expect(busy.json.reason).toBe('port-unavailable');
  web = await startWeb(wallet.env);
  expect((await web.send('/api/freeze', {}, owner.headers)).status).toBe(401);
  expect((await (await web.signIn()).ask('freeze')).ok).toBe(true);
  expect(await isFrozen()).toBe(true);
});
