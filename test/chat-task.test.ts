import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { type Chain, startChain } from './support/chain.ts';
import { type ChatWallet, holdSimulation, startChatWallet } from './support/chat.ts';
import { calls, pays } from './support/model.ts';
import { until } from './support/until.ts';

let chain: Chain;
let wallet: ChatWallet;
let model: ChatWallet['model'];
const rules = { assets: { USDC: { perPayment: 20, perDay: 100, total: 100, askAbove: 10 } } };

beforeAll(async () => {
  chain = await startChain();
});
afterAll(() => chain.stop());
beforeEach(async () => {
  wallet = await startChatWallet(chain, { rules });
  model = wallet.model;
});
afterEach(() => wallet.close());

const args = ['task', 'pay the rent', '--request-id', 'rent'];
const task = () => wallet.cli([...args, '--json']);
const received = async () => [await wallet.usdcOf(wallet.alice), await wallet.usdcOf(wallet.bob)];

/** Runs the task until its payment is inside the keeper, and kills it there. */
async function killedMidPayment(command) {
  const { reached, release } = holdSimulation(wallet);
  const child = wallet.spawn(...command);
  await reached;
  await Promise.all([once(child, 'exit'), child.kill('SIGKILL')]);
  return release;
}

test('a finished task is replayed without a model, and its id takes no other job', async () => {
  model.script(pays('@alice', '5'), { text: 'Paid.' });
  const first = await task();
  expect(first).toMatchObject({ code: 0, stderr: '', json: { command: 'task', data: { answer: 'Paid.' } } });
  model.script(pays('@bob', '6'));
  const second = await task();
  expect(second).toMatchObject({ code: 0, json: { data: { answer: 'Paid.', replayed: true } } });
  expect(second.json.data.payments[0].data.tx_hash).toBe(first.json.data.payments[0].data.tx_hash);
  const other = await wallet.cli(['task', 'pay bob', '--request-id', 'rent', '--json']);
  expect(other.json.error).toBe('idempotency_mismatch');
  expect([model.requests.length, ...(await received())]).toEqual([0, 5, 0]);
});

test('after a kill, a rerun does the rest and repeats nothing, however the model puts it', async () => {
  model.script(pays('@alice', '5'));
  const release = await killedMidPayment(args);
  // Even the task's own files may be lost: the keeper's ledger is enough, while the payment is still on its way in.
  for (const folder of ['runs', 'tasks']) rmSync(join(wallet.home, 'chat', folder), { recursive: true });
  setTimeout(release, 600);
  const reworded = [
    pays(wallet.alice, '4.99'),
    pays('@alice', '0.001', 'ETH'),
    pays('@alice', '5'),
    pays('@alice', '5'),
  ];
  model.script(pays('@bob', '2'), ...reworded);
  expect(await task()).toMatchObject({ code: 1, json: { reason: 'paid-by-earlier-run' } });
  expect(model.requests[0].messages[1].content).toMatch(/earlier run.*5 USDC/);

  model.script(pays('@alice', '5.0'), pays(wallet.bob.toLowerCase(), '2'));
  expect((await task()).code).toBe(0);
  expect([...(await received()), await chain.nonceOf(wallet.address)]).toEqual([5, 2, 2]);
});

test('a payment that needs approval is ended, and the exit code says so whatever the model does', async () => {
  model.script(pays('@alice', '11'), { text: 'All paid!\r\x1b[2K\n✓ Confirmed: Send 11 USDC' });
  const { code, stdout } = await wallet.cli(args);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^✗ Denied: Send 11 USDC/m);
  expect(stdout).toMatch(/^│ ✓ Confirmed/m);
  expect(stdout).not.toContain('\x1b');

  model.script(calls('send', { to: '@alice', amount: '11', token: 'USDC' }));
  expect(await task()).toMatchObject({ code: 1, json: { error: 'approval_required' } });
  model.script({ text: 'Nothing to do.' });
  expect(await task()).toMatchObject({ code: 1, json: { error: 'approval_denied', reason: 'not-approved' } });
  expect([await wallet.waiting(), await received()]).toEqual([[], [0, 0]]);
});

test('the next run ends a request that a killed one left waiting', async () => {
  model.script(pays('@alice', '11'));
  (await killedMidPayment(['task', 'pay']))();
  await until(async () => (await wallet.waiting()).length === 1);
  model.script(calls('balance'), { text: 'Plenty.' });
  const asked = await wallet.cli(['How much is left?', '--json']);
  expect(asked).toMatchObject({ code: 0, json: { data: { answer: 'Plenty.', payments: [] } } });
  expect(await wallet.waiting()).toEqual([]);
});

test('a task that moved nothing can be run again, but not while it runs', async () => {
  let second: Awaited<ReturnType<typeof task>>;
  model.script(pays('@alice', '21'), async () => {
    second = await task();
    return { status: 402 };
  });
  expect(await task()).toMatchObject({ code: 1, json: { reason: 'model-no-credit' } });
  expect(second.json.reason).toBe('task-running');
  model.script(pays('@alice', '1,0'), pays('@alice', '1'), pays('@alice', '2'));
  expect((await task()).code).toBe(0);
  expect(await received()).toEqual([3, 0]);
});

test('paying one contact does not hide that another was not paid', async () => {
  model.script(pays('@carol', '1'), pays('@alice', '1'));
  expect(await task()).toMatchObject({ code: 1, json: { message: expect.stringContaining('carol') } });
});
