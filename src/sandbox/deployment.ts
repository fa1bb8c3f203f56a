import { readFileSync } from 'node:fs';
import { join } from 'node:path';

type Address = `0x${string}`;

/** Where the sandbox chain's contracts are. The build writes it beside the state dump; addresses are EIP-55. */
export interface Deployment {
  chainId: number;
  tokens: Record<'WETH' | 'USDC' | 'WBTC', { address: Address; decimals: number }>;
  contracts: {
    multicall3: Address;
    weth: Address;
    uniswapRouter: Address;
    uniswapQuoter: Address;
    uniswapFactory: Address;
    uniswapPositions: Address;
    aavePool: Address;
    aaveConfigurator: Address;
    aaveOracle: Address;
    aaveDataProvider: Address;
    aaveFaucet: Address;
    /** Deployed everything and owns Aave. Nobody has its key: anvil impersonates it. */
    admin: Address;
  };
  feeds: Record<'ETH' | 'USDC' | 'WBTC', Address>;
}

export function readDeployment(distDir: string): Deployment {
  return JSON.parse(readFileSync(join(distDir, 'sandbox-chain.json'), 'utf8'));
}
