import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { presets } from '../src/chain/presets.ts';
import { readPrice } from '../src/chain/prices.ts';
import { Rpc } from '../src/chain/rpc.ts';
import { sandboxChain } from '../src/sandbox/chain-config.ts';
import { openVault } from '../src/vault/vault.ts';
import { type Chain, startChain } from './support/chain.ts';
import { startProxy } from './support/proxy.ts';
import { limits, newAddress, passphrase, startWallet, unlimited } from './support/wallet.ts';

let chain: Chain;
beforeAll(async () => {
  chain = await startChain();
});
afterAll(() => chain?.stop());

async function ownWallet(options = {}) {
  const wallet = await startWallet(chain, options);
  onTestFinished(() => wallet.stop());
  return wallet;
}

test('of a preset, the vault holds only what the owner changed', async () => {
  const wallet = await ownWallet();
  const base = await startProxy(chain.url);
  onTestFinished(() => base.stop());
  base.wrongChainId(presets.base.id);
  const { address } = chain.deployment.tokens.WBTC;
  const [feed, aavePool] = [newAddress(), newAddress()];
  // Without this endpoint, what follows would go to the preset's public one.
  expect((await wallet.owner('chain_set', { name: 'base', rpc: [base.url] })).ok).toBe(true);
  await wallet.owner('token_add', { chain: 'base', symbol: 'MINE', address });
  await wallet.owner('token_remove', { chain: 'base', symbol: 'cbbtc' });
  await wallet.owner('chain_set', { name: 'base', contract: [`aavePool=${aavePool}`], feed: [`MINE=${feed}:60`] });

  expect((await openVault(wallet.files.vault, passphrase)).contents.chains.base).toEqual({
    rpc: [base.url],
    tokens: [{ symbol: 'MINE', address, decimals: 8 }],
    unpinned: [presets.base.tokens.find(({ symbol }) => symbol === 'cbBTC').address],
    contracts: { aavePool },
    feeds: { MINE: { address: feed, heartbeatSeconds: 60 } },
  });
  const { tokens } = (await wallet.call('token_list', { chain: 'base' })).data;
  expect(tokens.map(({ symbol }) => symbol)).toEqual(['USDC', 'WETH', 'MINE']);
});

test('a custom OP-stack chain has its L1 fee limited and charged, with nothing said of it', async () => {
  // The local chain's id must be free for the new name.
  const wallet = await ownWallet({
    policy: null,
    vault: ({ chains }) => Object.assign(chains.sandbox, { id: 1337 }),
  });
  const l1FeeWei = 10n ** 15n;
  wallet.proxy.l1Fee(l1FeeWei);
  expect((await wallet.owner('chain_set', { name: 'rollup', rpc: [wallet.proxy.url] })).ok).toBe(true);
  const sendWithin = async (fees) => {
    await wallet.setPolicy({ chains: { rollup: { assets: { ETH: unlimited }, fees } } });
    return wallet.write('send', { chain: 'rollup', to: '@alice', amount: '1' });
  };

  expect((await sendWithin(limits('0.0015'))).reason).toMatch(/^fee-limit-exceeded/);
  const { data } = await sendWithin(limits('0.003'));
  const gasWei = 99n * 10n ** 18n - (await chain.balanceOf(wallet.address));
  expect(BigInt(data.fee_wei)).toBe(gasWei + l1FeeWei);
});

test('a feed in another unit is multiplied by that unit, and is stale when either is', async () => {
  const config = sandboxChain(chain.deployment, chain.url);
  const leg = (symbol) => ({ address: chain.deployment.feeds[symbol], heartbeatSeconds: 3600 });
  config.feeds.WBTC = { ...leg('USDC'), unit: leg('WBTC') };
  const price = () => readPrice(new Rpc(config), config, { symbol: 'WBTC', ...chain.deployment.tokens.WBTC });
  await chain.setPrice('USDC', '0.9');
  await chain.setPrice('WBTC', 50_000);
  expect(await price()).toBe(45_000n * 10n ** 8n);
  await chain.setPrice('WBTC', 50_000, { updatedAt: 1 });
  expect(await price()).toBeUndefined();
  await chain.setPrice('WBTC', 50_000);
  await chain.setPrice('USDC', '0.9', { updatedAt: 1 });
  expect(await price()).toBeUndefined();
});
