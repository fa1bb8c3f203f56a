import { randomBytes } from 'node:crypto';
import { privateKeyToAddress } from 'viem/accounts';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { until } from '../support/until.ts';
import { limits } from '../support/wallet.ts';
import { givePassphrase, press, type Rig, see, startRig } from './rig.ts';

let rig: Rig;
beforeAll(async () => {
  const usdc = (...amounts) => ({ USDC: limits(...amounts) });
  const chains = { sandbox: { assets: usdc(50, 200, 1000), fees: limits(1) } };
  const agents = { researcher: { chains: { sandbox: { assets: usdc(1, 5, 20) } } } };
  rig = await startRig({ policy: { chains, agents, usd: limits(60, 300, 900) } });
});
afterAll(() => rig?.stop());

test('each account has its balance, and one that cannot be read is not shown as zero', async () => {
  const secret = `0x${randomBytes(32).toString('hex')}` as const;
  await rig.chain.fund(privateKeyToAddress(secret), { USDC: '77' });
  const page = await rig.open();
  await see(page, '10,000 USDC');
  await rig.wallet.owner('account_import', { name: 'savings', secret });
  await see(page, '77 USDC');
  const mend = rig.wallet.proxy.httpStatus(500);
  await rig.wallet.owner('record_decline', { what: 'something, so that balances are read again' });
  await see(page, 'could not be read');
  expect(await page.getByText('Nothing here yet').count()).toBe(0);
  mend();
});

test('an agent’s limits, dollar limits, a new asset and the rule for strangers can each be set', async () => {
  const page = await rig.open();
  const overview = async () => (await rig.wallet.call('overview')).data;
  const fill = async (values) => {
    for (const [label, value] of Object.entries(values)) await page.getByLabel(label, { exact: true }).fill(value);
    await press(page, 'Review');
  };
  const applied = () => page.locator('dialog').first().waitFor({ state: 'detached' });
  await press(page, 'Rules');
  await press(page, 'Edit USDC, researcher only · sandbox');
  await fill({ 'Per day': '1,000' });
  await page.getByRole('alert').getByText('1,000').waitFor();
  await fill({ 'Per day': '6' });
  await givePassphrase(page);
  await applied();
  await press(page, 'Edit Dollar value, all main networks');
  await fill({ 'In all': 'unlimited' });
  await press(page, 'Apply');
  await applied();
  await press(page, 'Add asset');
  await page.getByRole('dialog').getByRole('combobox').selectOption({ label: 'ETH on sandbox' });
  await fill({ 'Per payment': '0.1', 'Per day': '0.2', 'In all': '1' });
  await press(page, 'Apply');
  await applied();
  await press(page, 'Ask me');
  await press(page, 'Apply');
  await until(async () => (await overview()).unknown_recipients === 'ask');
  const budgets = (await overview()).budgets.map(
    ({ agent = 'all', asset, per_day, total }) => `${agent} ${asset} ${per_day} ${total}`,
  );
  expect(budgets.sort()).toEqual([
    'all ETH 0.2 1',
    'all USDC 200 1000',
    'all fees 1 1',
    'all usd 300 unlimited',
    'researcher USDC 6 20',
  ]);
});
