import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { l1FeeOracle } from '../src/chain/presets.ts';
import { Rpc } from '../src/chain/rpc.ts';
import { sandboxChain } from '../src/sandbox/chain-config.ts';
import { contractChecks } from './live/contracts.ts';
import { type Chain, startChain } from './support/chain.ts';
import { checkout, run } from './support/outside.ts';
import { newAddress, startWallet, type Wallet } from './support/wallet.ts';

const marker = 'S3CRETmarker';

let chain: Chain;
let wallet: Wallet;
beforeAll(async () => {
  chain = await startChain();
  wallet = await startWallet(chain);
});
afterEach(() => wallet.proxy.clear());
afterAll(() => Promise.all([wallet?.stop(), chain?.stop()]));

async function live(args: string[], url = `${wallet.proxy.url}/${marker}`) {
  const command = [process.execPath, 'scripts/run.mjs', 'test/live/main.ts', ...args];
  const { code, stdout, stderr } = await run(command, { cwd: checkout, env: { ...wallet.env, LEASH_LIVE_RPC: url } });
  expect(stdout + stderr).not.toContain(marker);
  const named = (status) => [...stdout.matchAll(new RegExp(`^${status} +(.+?)  `, 'gm'))].map(([, name]) => name);
  return { code, stdout, stderr, failed: named('FAIL'), warned: named('warn') };
}

test('the live check has no endpoint of its own', async () => {
  expect(await live(['sandbox'], '')).toMatchObject({ code: 2, stderr: expect.stringContaining('Name an endpoint') });
});

test('it passes the local chain, and pays once within the policy', async () => {
  const refused = await live(['sandbox', '--pay', newAddress(), '--yes']);
  expect(refused).toMatchObject({ code: 1, failed: ['payment'], warned: [] });
  const paid = await live(['sandbox', '--pay', '@alice', '--token', 'USDC', '--yes']);
  expect(paid).toMatchObject({ code: 0, failed: [] });
  expect(paid.stdout).toMatch(new RegExp(`0.000001 USDC.*${wallet.alice}[^]*^ok +payment`, 'm'));
  expect([await chain.balanceOf(wallet.alice, 'USDC'), await chain.nonceOf(wallet.address)]).toEqual([1n, 1]);
});

test('it finds a missing contract, a wrong price and a missing method, and then pays nothing', async () => {
  await chain.rpc('anvil_setCode', chain.deployment.contracts.aaveFaucet, '0x');
  await chain.setPrice('WBTC', 1);
  wallet.proxy.missingMethods('eth_sendRawTransactionSync');
  expect(await live(['sandbox', '--pay', '@bob', '--yes'])).toMatchObject({
    code: 1,
    failed: ['aaveFaucet', 'quote WBTC', 'payment'],
    warned: ['eth_sendRawTransactionSync'],
  });
  expect(await chain.balanceOf(wallet.bob)).toBe(0n);
});

test("it reads a rollup's sequencer feed and fee oracle", async () => {
  const sequencerFeed = chain.deployment.feeds.WBTC;
  const rollup = { ...sandboxChain(chain.deployment, wallet.proxy.url), contracts: { sequencerFeed, l1FeeOracle } };
  const checks = Object.fromEntries(contractChecks(new Rpc(rollup), rollup));
  const sequencerAt = async (answer, updatedAt) => {
    await chain.setPrice('WBTC', answer, { updatedAt });
    return checks.sequencerFeed();
  };
  expect((await sequencerAt(0, 1)).status).toBe('ok');
  expect((await sequencerAt(0, undefined)).detail).toContain('is recovering');
  expect((await sequencerAt('0.00000001', 1)).detail).toContain('is down');
  expect((await checks.l1FeeOracle()).status).toBe('FAIL');
  wallet.proxy.l1Fee(10n ** 15n);
  expect(await checks.l1FeeOracle()).toMatchObject({ status: 'ok', detail: expect.stringContaining('0.001 ETH') });
});
