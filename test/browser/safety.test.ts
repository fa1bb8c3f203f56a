import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { until } from '../support/until.ts';
import { givePassphrase, press, type Rig, say, see, startRig } from './rig.ts';

let rig: Rig;
beforeAll(async () => {
  rig = await startRig();
});
afterEach(() => rig.closePages());
afterAll(() => rig?.stop());

test('a link signs in one browser, once, and a fresh link works in the same tab', async () => {
  const first = await rig.open(rig.web.link);
  await see(first, 'Budgets');
  expect(first.url()).toBe(`${rig.web.origin}/`);
  expect(await first.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: 'Strict' }]);
  const second = await rig.open(rig.web.link);
  await see(second, 'already used');
  expect(await second.content()).not.toContain(rig.wallet.address);
  await second.goto(await rig.web.freshLink());
  await see(second, 'Budgets');
});

test('another host name for the same port is refused', async () => {
  const page = await rig.open(`http://other.localhost:${rig.web.port}/`);
  await see(page, 'wrong-host');
});

test('another local server can neither call, frame nor borrow the login of the console', async () => {
  let cookie: string | undefined;
  const neighbour = createServer((request, response) => {
    cookie ??= request.headers.cookie;
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<iframe src="${rig.web.origin}/"></iframe>`);
  });
  await once(neighbour.listen(0, '127.0.0.1'), 'listening');
  const page = await rig.open();
  await see(page, 'Budgets');
  await page.goto(`http://127.0.0.1:${neighbour.address().port}/api/anything`);
  expect(await page.frames()[1].content()).not.toContain('page.js');
  const seen = await page.evaluate(async (url) => {
    const send = (options) => fetch(url, { method: 'POST', body: '{}', credentials: 'include', ...options });
    const headers = { 'content-type': 'application/json', 'x-leash-key': 'guess' };
    const [, withHeader] = await Promise.allSettled([send({ mode: 'no-cors' }), send({ headers })]);
    return [withHeader.status, localStorage.length];
  }, `${rig.web.origin}/api/freeze`);
  neighbour.close().closeAllConnections();
  expect(seen).toEqual(['rejected', 0]);
  // The browser does hand the cookie to the neighbour, which is why it is only half of a login.
  expect(cookie).toContain('leash-');
  expect((await rig.web.send('/api/freeze', {}, { cookie })).status).toBe(401);
  expect((await rig.wallet.call('overview')).data.frozen).toBeNull();
});

test('even from the page itself, a POST needs JSON and the header', async () => {
  const page = await rig.open();
  await see(page, 'Budgets');
  const statuses = await page.evaluate(() => {
    const [json, key] = [{ 'content-type': 'application/json' }, { 'x-leash-key': localStorage.getItem('leash-key') }];
    const send = async (headers) =>
      (await fetch('/api/requests_ledger', { method: 'POST', body: '{}', headers })).status;
    return Promise.all([json, key, { ...json, ...key }].map(send));
  });
  expect(statuses).toEqual([403, 415, 200]);
});

test('HTML from a model or an agent shows as text, and the browser would refuse it anyway', async () => {
  const html = '<img src=x onerror="document.title=1"><b>bold</b>';
  const page = await rig.open();
  await see(page, 'Budgets');
  const complaints = [];
  page.on('console', (message) => complaints.push(message.text())).on('pageerror', (error) => complaints.push(error));
  await page.reload();
  rig.wallet.model.script({ reasoning: html, text: `${html}\n\n- **${html}**\n\n![pixel](/icon.svg) [link](/x)` });
  await say(page, html);
  await see(page, '[link](/x)');
  await rig.wallet.write('send', { to: '@alice', amount: '6', token: 'USDC', memo: html });
  expect(await page.getByRole('article').innerText()).toContain(html);
  expect(await page.locator('.reply').innerText()).toContain(html);
  expect(await page.locator(':is(main, aside) :is(img, b, a)').count()).toBe(0);
  await press(page, 'Reject');
  await see(page, 'Rejected.');
  expect(complaints).toEqual([]);
  await expect(page.locator('main').evaluate((main) => main.insertAdjacentHTML('afterend', '<b>'))).rejects.toThrow(
    /Trusted/,
  );
  await expect(page.addStyleTag({ content: 'main { display: none }' })).rejects.toThrow(/Content Security Policy/);
});

test('the request that approved a card does nothing when it is sent again', async () => {
  const { wallet, web } = rig;
  const page = await rig.open();
  await wallet.write('send', { to: '@bob', amount: '6', token: 'USDC' });
  const sent = page.waitForRequest('**/api/approve');
  await press(page, 'Approve');
  await givePassphrase(page);
  await until(async () => (await wallet.usdcOf(wallet.bob)) === 6);
  await wallet.write('send', { to: '@bob', amount: '6', token: 'USDC' });
  const { cookie, 'x-leash-key': key } = await (await sent).allHeaders();
  const again = await web.send('/api/approve', (await sent).postData(), { cookie, 'x-leash-key': key });
  expect(again.json.reason).toBe('stale-card');
  expect(await wallet.waiting()).toHaveLength(1);
});
