import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { until } from '../support/until.ts';
import { newAddress, passphrase } from '../support/wallet.ts';
import { givePassphrase, press, type Rig, see, startRig } from './rig.ts';

let rig: Rig;
beforeAll(async () => {
  rig = await startRig();
});
afterEach(() => rig.closePages());
afterAll(() => rig?.stop());

const pay = (to: string, amount: string) => rig.wallet.write('send', { to, amount, token: 'USDC' });
const overview = async () => (await rig.wallet.call('overview')).data;

test('approving takes the passphrase once per page load, and pays what the card shows', async () => {
  const { wallet } = rig;
  const page = await rig.open();
  const paid = (amount: number) => until(async () => (await wallet.usdcOf(wallet.alice)) === amount);
  await pay('@alice', '6');
  expect(await page.getByRole('article').innerText()).toContain(wallet.alice);
  await press(page, 'Approve');
  await givePassphrase(page, 'not the passphrase');
  await page
    .getByRole('alert')
    .getByText(/passphrase/)
    .waitFor();
  expect(await wallet.usdcOf(wallet.alice)).toBe(0);
  await givePassphrase(page);
  await paid(6);

  await pay('@alice', '7');
  await page.getByRole('article').filter({ hasText: '7 USDC' }).getByRole('button', { name: 'Approve' }).click();
  await paid(13);
  const kept = await page.evaluate(() =>
    JSON.stringify([localStorage, sessionStorage, document.cookie, document.body.innerHTML]),
  );
  expect(kept).not.toContain(passphrase);

  await pay('@alice', '8');
  await page.reload();
  await press(page, 'Approve');
  await page.getByLabel('Passphrase').waitFor();
  await page.keyboard.press('Escape');
  await press(page, 'Reject');
  await until(async () => (await wallet.waiting()).length === 0);
  expect(await wallet.usdcOf(wallet.alice)).toBe(13);
});

test('balances, meters, the chart and the ledger follow the wallet without a reload', async () => {
  const page = await rig.open();
  await see(page, 'Budgets');
  await pay('@bob', '2.5');
  const left = 200 - 2.5 - (await rig.wallet.usdcOf(rig.wallet.alice));
  await page.locator(`[role=meter][aria-valuetext="${left} of 200 USDC left"]`).waitFor();
  await page
    .getByRole('region', { name: 'Balances' })
    .getByText(`${(9800 + left).toLocaleString('en')} USDC`)
    .waitFor();
  await page
    .getByRole('region', { name: 'Spending' })
    .getByText(`${200 - left} USDC in 30 days`)
    .waitFor();
  await press(page, 'Activity');
  const refusal = await pay('@bob', '51');
  await see(page, refusal.message.slice(0, 40));
  await page.getByLabel('Show only').selectOption('refused');
  await page.locator('.sum', { hasText: '2.5 USDC' }).waitFor({ state: 'detached' });
});

test('Freeze stops payments at one key press, and only the passphrase undoes it', async () => {
  const page = await rig.open();
  await page.getByRole('button', { name: 'Freeze' }).press('Enter');
  await see(page, 'The wallet is frozen');
  expect((await pay('@bob', '1')).reason).toMatch(/^wallet-frozen/);
  await page.keyboard.press('Enter');
  await see(page, 'Agents can pay again');
  expect((await overview()).frozen).not.toBeNull();
  await givePassphrase(page);
  await see(page, 'Payments can flow again');
  await until(async () => (await overview()).frozen === null);
  expect((await pay('@bob', '1')).ok).toBe(true);
});

test('the forms show what loosens before the passphrase, on a phone too', async () => {
  const page = await rig.open(undefined, { viewport: { width: 360, height: 720 } });
  const carol = newAddress();
  await press(page, 'Rules');
  await press(page, 'Add recipient');
  await page.getByLabel('Name').fill('carol');
  await page.getByPlaceholder('0x…').fill(carol.slice(0, -1));
  await press(page, 'Review');
  await page
    .getByRole('alert')
    .getByText(/address/)
    .waitFor();
  await page.getByPlaceholder('0x…').fill(carol);
  await press(page, 'Review');
  expect(await page.locator('.changes.wait').innerText()).toContain(carol);
  expect((await overview()).recipients).toHaveLength(2);
  await givePassphrase(page);
  await page.getByRole('button', { name: 'Remove carol' }).waitFor();
  expect((await pay('@carol', '1')).ok).toBe(true);

  await press(page, 'Edit USDC, sandbox');
  await page.getByLabel('Per payment').fill('20');
  await page.getByLabel('Per day', { exact: true }).fill('300');
  await press(page, 'Review');
  expect(await page.locator('.changes.wait').innerText()).toContain('300');
  expect(await page.locator('.changes.good').innerText()).toContain('20');
  await press(page, 'Apply');
  await page.locator('dialog').first().waitFor({ state: 'detached' });
  const usdc = (await overview()).budgets.find(({ asset }) => asset === 'USDC');
  expect(usdc).toMatchObject({ per_payment: '20', per_day: '300', total: '1000', ask_above: '5' });

  await press(page, 'Remove carol');
  await press(page, 'Apply');
  await until(async () => (await overview()).recipients.length === 2);
  for (const view of ['Overview', 'Activity', 'Rules']) {
    await press(page, view);
    expect(await page.locator('main').evaluate((main) => main.scrollWidth)).toBeLessThanOrEqual(360);
  }
});

test('a locked wallet is said to be so, and the page recovers by itself', async () => {
  const page = await rig.open();
  await see(page, 'Budgets');
  await rig.wallet.kill();
  await see(page, 'leash unlock');
  expect(await page.getByRole('heading', { name: 'Budgets' }).isVisible()).toBe(false);
  await rig.wallet.unlock();
  await see(page, 'Budgets');
});
