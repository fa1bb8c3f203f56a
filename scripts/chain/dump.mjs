// Deploys the sandbox's contracts on an empty anvil and takes its state.
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { getAddress, parseEther } from 'viem';
import { multicall3Bytecode } from '../../node_modules/viem/_esm/constants/contracts.js';
import { deployAave } from './aave.mjs';
import { aaveCore } from './aave-core.mjs';
import { compiledArtifacts } from './artifacts.mjs';
import { ASSETS, worth } from './assets.mjs';
import { root } from './cache.mjs';
import { createDeployer } from './deployer.mjs';
import { deployUniswap } from './uniswap.mjs';

const admin = getAddress('0x5a4db0c5000000000000000000000000000000ad');
const multicall3 = '0xcA11bde05977b3631167028862bE2a173976CA11';
const STOCK_DOLLARS = 30_000_000_000n;

/** Node 20 cannot import TypeScript. */
async function importSource(path) {
  const options = { entryPoints: [join(root, path)], bundle: true, platform: 'node', format: 'esm', write: false };
  const { outputFiles } = await build(options);
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

/** Gives the deployment and the gzipped state, in base64. */
export async function buildChain() {
  const { findAnvil, spawnAnvil } = await importSource('src/sandbox/anvil.ts');
  const { anvilRpc, sendAs } = await importSource('src/sandbox/anvil-rpc.ts');
  const ours = await compiledArtifacts(['contracts/Sandbox.sol']);
  // A day back, so that Aave's last update is in the past even for a machine whose clock is slow.
  const yesterday = Math.floor(Date.now() / 1000) - 86_400;
  const { url, stop } = await spawnAnvil(findAnvil(join(root, 'dist')), ['--port', '0', '--timestamp', `${yesterday}`]);
  try {
    const rpc = (method, ...params) => anvilRpc(url, method, ...params);
    const deployment = await deployAll({ rpc, send: (transaction) => sendAs(url, admin, transaction) }, ours);
    const { accounts } = JSON.parse(gunzipSync(Buffer.from((await rpc('anvil_dumpState')).slice(2), 'hex')));
    // Accounts alone: they become the state of block 0, so the chain's history has no hole in it.
    const state = { block: null, best_block_number: null, accounts, blocks: [], transactions: [] };
    return { deployment, state: gzipSync(JSON.stringify(state), { level: 9 }).toString('base64') };
  } finally {
    await stop();
  }
}

async function deployAll({ rpc, send }, ours) {
  const deployer = createDeployer({ rpc, send });
  const deploy = deployer.from(ours);
  await rpc('anvil_setBalance', admin, parseEther('1000000000'));
  await rpc('anvil_setCode', multicall3, await rpc('eth_call', { data: multicall3Bytecode }));

  const weth = await deployer.from(aaveCore.artifactOf)('WETH9');
  const usdc = await deploy('SandboxUsdc');
  const wbtc = await deploy('SandboxToken', 'Wrapped BTC', 'WBTC', ASSETS.WBTC.decimals);
  const faucet = await deploy('Faucet', weth.address);
  await send({ to: weth.address, value: 2n * worth('WETH', STOCK_DOLLARS) });
  await weth.write('transfer', faucet.address, worth('WETH', STOCK_DOLLARS));
  await usdc.write('mint', admin, worth('USDC', STOCK_DOLLARS));
  await wbtc.write('mint', admin, worth('WBTC', STOCK_DOLLARS));

  const tokens = {};
  const feeds = {};
  for (const [symbol, { address }] of Object.entries({ WETH: weth, USDC: usdc, WBTC: wbtc })) {
    const { decimals, feed, dollars } = ASSETS[symbol];
    tokens[symbol] = { address, decimals };
    feeds[feed] = (await deploy('PriceFeed', dollars * 10n ** 8n)).address;
  }
  const contracts = {
    multicall3,
    weth: weth.address,
    ...(await deployUniswap(deployer, { tokens, admin })),
    ...(await deployAave(deployer, { tokens, feeds, admin }, aaveCore)),
    aaveFaucet: faucet.address,
    admin,
  };
  return { chainId: Number(await rpc('eth_chainId')), tokens, contracts, feeds };
}
