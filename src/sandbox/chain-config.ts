import type { ChainConfig } from '../chain/config.ts';
import type { Deployment } from './deployment.ts';

/** The local feeds are never updated, so their prices must not go stale. */
const heartbeatSeconds = 100 * 365 * 86_400;

/** The local chain as a wallet sees it. It does not count as a test network, so that dollar rules apply to it. */
export function sandboxChain({ chainId, tokens, contracts, feeds }: Deployment, rpcUrl: string): ChainConfig {
  const { weth, uniswapRouter, uniswapQuoter, uniswapFactory, aavePool, aaveFaucet } = contracts;
  const priced = Object.entries({ ...feeds, WETH: feeds.ETH });
  return {
    name: 'sandbox',
    id: chainId,
    coin: 'ETH',
    testnet: false,
    rpc: [rpcUrl],
    blockTimeMs: 1000,
    tokens: Object.entries(tokens).map(([symbol, { address, decimals }]) => ({ symbol, address, decimals })),
    contracts: { weth, uniswapRouter, uniswapQuoter, uniswapFactory, aavePool, aaveFaucet },
    feeds: Object.fromEntries(priced.map(([symbol, address]) => [symbol, { address, heartbeatSeconds }])),
  };
}
