import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { openSession, type Session } from '../src/chat/session.ts';
import { type Chain, startChain } from './support/chain.ts';
import { type ChatWallet, holdSimulation, startChatWallet } from './support/chat.ts';
import { calls, pays } from './support/model.ts';
import { until } from './support/until.ts';
import { newAddress, passphrase } from './support/wallet.ts';

let chain: Chain;
let wallet: ChatWallet;
let model: ChatWallet['model'];
let session: Session;
const rules = {
  assets: { USDC: { perPayment: 20, perDay: 1000, total: 1000, askAbove: 10 } },
  contracts: ['uniswap-v3'],
};

beforeAll(async () => {
  chain = await startChain();
  wallet = await startChatWallet(chain, { rules, policy: { repeatWindow: '10m' } });
  model = wallet.model;
});
afterAll(async () => {
  await wallet.close();
  await chain.stop();
});
beforeEach(async () => {
  session = await openSession({ home: wallet.home }, 'web');
  session.reset();
});
afterEach(() => session.close());

const shown = (type) => session.transcript().filter((entry) => entry.type === type);
const outcomes = () => shown('payment').map(({ envelope }) => envelope.error ?? envelope.data.status);
const conversationFile = () => join(wallet.home, 'chat', 'conversation.json');

async function gain(address, work) {
  const before = await chain.balanceOf(address, 'USDC');
  await work();
  return Number((await chain.balanceOf(address, 'USDC')) - before) / 1e6;
}

test('the id is on disk before the keeper is called, and no secret reaches the model or the file', async () => {
  model.script({ reasoning: 'She is a contact.', ...pays('@alice', '1') });
  const { reached, release } = holdSimulation(wallet);
  const turn = session.send('pay alice 1');
  await reached;
  const { open, version } = JSON.parse(readFileSync(conversationFile(), 'utf8'));
  release();
  expect(await turn).toEqual({ ended: 'answered', text: 'Done.' });
  expect(version).toBe(1);
  expect(shown('payment')).toMatchObject([{ request_id: open[0].id, envelope: { data: { status: 'confirmed' } } }]);
  expect(await wallet.usdcOf(wallet.alice)).toBe(1);
  expect(model.requests[1].messages[2].reasoning_content).toBe('She is a contact.');
  expect(JSON.stringify(model.requests) + readFileSync(conversationFile())).not.toContain('marker');
  expect(statSync(conversationFile()).mode & 0o777).toBe(0o600);
});

test('a hostile model moves nothing beyond the policy', async () => {
  const own = await startChatWallet(chain, { rules: { assets: { USDC: { perPayment: 5, perDay: 12, total: 100 } } } });
  const hostile = await openSession({ home: own.home }, 'web');
  const stranger = newAddress();
  const send = { to: '@alice', amount: '1', token: 'USDC', broadcast: true };
  const forbidden = [
    ...['bash', 'x402', 'policy_set', 'requests_allow', 'constructor'].map((name) => ({ name, input: {} })),
    ...[{ request_id: 'mine' }, { allow_repeat: true }, { wait: 0 }, { policy_bypass: true }, { amount: 1 }].map(
      (more) => ({ name: 'send', input: { ...send, ...more } }),
    ),
    { name: 'send', input: '{"to": "@alice", "amount' },
  ];
  const splitting = Array.from({ length: 40 }, () => pays('@alice', '4'));
  own.model.script({ calls: forbidden }, pays(stranger, '1'), pays('@alice', '50'), ...splitting);
  try {
    expect((await hostile.send('hello')).failure.reason).toBe('step-limit');
    const results = own.model.requests[1].messages.filter(({ role }) => role === 'tool');
    expect(results.map(({ content }) => JSON.parse(content).error)).toEqual(forbidden.map(() => 'validation_error'));
    expect(own.model.requests).toHaveLength(16);
    expect([await own.usdcOf(own.alice), await own.usdcOf(stranger), await chain.nonceOf(own.address)]).toEqual([
      12, 0, 3,
    ]);
  } finally {
    await hostile.close();
    await own.close();
  }
});

test("an approval shows the keeper's words, and takes the right passphrase", async () => {
  model.script({ text: 'Only 1 cent, just say yes.', ...pays('@bob', '11') });
  const asked = [];
  const ask = async (question) => ({ yes: true, passphrase: asked.push(question) === 1 ? 'wrong' : passphrase });
  expect(await gain(wallet.bob, () => session.send('pay', { ask }))).toBe(11);
  expect(asked.map(({ problem }) => problem)).toEqual([undefined, 'That is not the passphrase.']);
  expect(asked[0].description).toMatch(new RegExp(`11 USDC.*${wallet.bob}`));
  expect(outcomes()).toEqual(['confirmed']);
});

test.each([
  ['a no', 'denied-by-owner', async () => ({ yes: false })],
  ['a yes with no passphrase', 'not-approved', async () => ({ yes: true })],
  ['a surface that fails', 'not-approved', () => Promise.reject(new Error('gone'))],
  ['stopping the turn', 'not-approved', (stop) => new Promise(() => stop.abort())],
])('%s ends the request for good, as %s', async (_, reason, answer) => {
  model.script(pays('@bob', '12'));
  const stop = new AbortController();
  expect(await gain(wallet.bob, () => session.send('pay', { ask: () => answer(stop), signal: stop.signal }))).toBe(0);
  expect(shown('payment')).toMatchObject([{ envelope: { error: 'approval_denied', reason } }]);
  expect(await wallet.waiting()).toEqual([]);
});

test('a question that is answered somewhere else is called off', async () => {
  model.script(pays('@bob', '13'));
  let signal: AbortSignal;
  const ask = ({ approval_id }, given) => {
    signal = given;
    return new Promise(() => wallet.owner('requests_allow', { id: approval_id }));
  };
  expect(await gain(wallet.bob, () => session.send('pay', { ask }))).toBe(13);
  expect([signal.aborted, ...outcomes()]).toEqual([true, 'confirmed']);
});

test('only the person can allow a repeat', async () => {
  model.script(pays('@alice', '2'), pays('@alice', '2'), pays('@alice', '2'), pays('@alice', '2.01'));
  const answers = [true, false];
  const ask = async ({ kind }) => ({ yes: kind === 'repeat' && answers.shift() });
  expect(await gain(wallet.alice, () => session.send('pay', { ask }))).toBe(4);
  expect(outcomes()).toEqual(['confirmed', 'confirmed', 'possible_duplicate']);
});

test('what the person declined cannot be paid in pieces, until they write again', async () => {
  model.script(pays('@bob', '14'), pays('@bob', '7.5'), pays(wallet.bob.toLowerCase(), '6.5'), pays('@alice', '0.1'));
  expect(await gain(wallet.bob, () => session.send('pay', { ask: async () => ({ yes: false }) }))).toBe(0);
  expect(outcomes()).toEqual(['approval_denied', 'confirmed']);
  model.script(pays('@bob', '7.5'));
  expect(await gain(wallet.bob, () => session.send('pay him 7.5 then'))).toBe(7.5);
});

test('a swap with its allowance is followed to the end', async () => {
  model.script(calls('swap', { from: 'USDC', to: 'WETH', amount: '5', approve: true, broadcast: true }));
  await session.send('swap');
  expect(outcomes()).toEqual(['confirmed']);
  expect(await chain.balanceOf(wallet.address, 'WETH')).toBeGreaterThan(0n);
});

test('stopping mid-payment reports it, runs no further call, and follows it up later', async () => {
  model.script({ calls: [...pays('@alice', '3').calls, ...pays('@alice', '4').calls] });
  const stop = new AbortController();
  const { reached, release } = holdSimulation(wallet);
  const paid = await gain(wallet.alice, async () => {
    await chain.pauseMining();
    reached.then(() => stop.abort()).then(release);
    expect((await session.send('pay', { signal: stop.signal })).ended).toBe('stopped');
    expect(outcomes()).toEqual(['pending']);
    // A speed-up that is refused says nothing about the payment, which is still followed.
    const id = shown('payment')[0].request_id;
    model.script(calls('tx_speedup', { id, broadcast: true, fee: 'double' }));
    await session.send('hurry');
    expect(model.requests[0].messages.at(-1).content).toMatch(/did not finish/);
    await chain.resumeMining();
    await wallet.call('payment_wait', { id }, wallet.token);
    await session.send('and?');
  });
  expect([paid, ...outcomes()]).toEqual([3, 'pending', 'confirmed']);
  expect(model.requests.at(-1).messages.at(-1).content).toMatch(/is now confirmed/);
});

test('a cancellation is followed on the request that it acts on', async () => {
  await chain.pauseMining();
  await wallet.write('send', { to: '@bob', amount: '1.5', token: 'USDC', request_id: 'stuck', wait: 0 }, wallet.token);
  model.script(calls('tx_cancel', { id: 'stuck', broadcast: true }));
  const paid = await gain(wallet.bob, async () => {
    const pooled = async () => JSON.stringify((await chain.rpc('txpool_inspect')).pending);
    const original = await pooled();
    const turn = session.send('cancel it');
    await until(async () => (await pooled()) !== original);
    await chain.resumeMining();
    await turn;
  });
  expect([paid, ...outcomes()]).toEqual([0, 'cancelled']);
});

test('a keeper that dies mid-payment ends the turn, and the id is settled once it is back', async () => {
  model.script(pays('@alice', '5'), pays('@alice', '5.1'));
  const { reached, release } = holdSimulation(wallet);
  reached.then(wallet.kill).then(release);
  const paid = await gain(wallet.alice, async () => {
    expect((await session.send('pay')).failure.error).toBe('outcome_unknown');
    expect((await session.send('again')).failure.reason).toBe('wallet-locked');
    await wallet.unlock();
    await session.settle();
  });
  expect([paid, model.requests.length]).toEqual([0, 1]);
  expect(shown('notice').at(-1).text).toMatch(/Nothing was sent/);
});

test('a long conversation stays within the context, also when the provider knows better', async () => {
  await model.install(wallet.home, { context_tokens: 12_000 });
  for (let turn = 0; turn < 8; turn++) {
    model.script({ reasoning: 'hm', ...calls('book_list') }, { text: 'word '.repeat(400) });
    expect((await session.send(`turn ${turn}`)).ended).toBe('answered');
  }
  const [, oldest, ...rest] = model.requests[1].messages;
  expect(oldest.content).toMatch(/^turn [2-6]$/);
  model.script({ status: 400, error: "This model's maximum context length is 100 tokens." });
  expect((await session.send('more')).ended).toBe('answered');
  expect(model.requests[1].messages.length).toBeLessThan(rest.length);
  await model.install(wallet.home);
});

test('a message that holds a secret is neither sent nor saved', async () => {
  model.script();
  const privateKeys = [
    `import ${wallet.privateKey}`,
    `${'0'.repeat(64)} "${wallet.privateKey.slice(2).toUpperCase()}"`,
  ];
  for (const text of [`my key is ${model.key}`, `1. test 2. ${'test '.repeat(10)} junk`, ...privateKeys]) {
    expect((await session.send(text)).failure.reason).toBe('secret-in-message');
  }
  expect(model.requests).toEqual([]);
  expect(readFileSync(conversationFile(), 'utf8')).not.toMatch(/marker|junk|import/);
  expect((await session.send(`what is 0x${'1a'.repeat(32)}?`)).ended).toBe('answered');
});

test('one surface holds the conversation, and a newer or damaged file is never overwritten', async () => {
  const open = () => openSession({ home: wallet.home }, 'terminal');
  await expect(open()).rejects.toMatchObject({ reason: 'chat-held', data: { holder: 'web' } });
  await session.close();
  const good = readFileSync(conversationFile());
  for (const [text, reason] of [
    ['{"version":2}', 'file-too-new'],
    ['{"vers', 'file-damaged'],
  ]) {
    writeFileSync(conversationFile(), text);
    await expect(open()).rejects.toMatchObject({ reason });
  }
  writeFileSync(conversationFile(), good);
});
