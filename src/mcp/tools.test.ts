import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterEach, expect, test, vi } from 'vitest';
import { callTool } from './tools.ts';

const keeper = createServer();
async function findKeeper() {
  await once(keeper.listen(0, '127.0.0.1'), 'listening');
  return () => ({ home: '', url: `http://127.0.0.1:${keeper.address().port}` });
}
afterEach(async () => {
  vi.useRealTimers();
  await once(keeper.close(), 'close');
});

test.each([
  [600, 45],
  [30, 30],
  [601, 601],
  ['600', '600'],
])('a wait of %j reaches the keeper as %j', async (wait, sent) => {
  const called = callTool(await findKeeper(), 'payment_wait', { id: 'a', wait });
  const [request, response] = await once(keeper, 'request');
  expect(await json(request)).toEqual({ input: { id: 'a', wait: sent } });
  response.end('{"ok":true}');
  await called;
});

test("a keeper that does not answer is an unknown outcome, before the client's 60 seconds", async () => {
  const find = await findKeeper();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const called = callTool(find, 'send', { to: '@alice' });
  await once(keeper, 'request');
  vi.advanceTimersByTime(55_000);
  expect((await called).structuredContent).toMatchObject({ error: 'outcome_unknown', reason: 'no-answer-in-time' });
});
