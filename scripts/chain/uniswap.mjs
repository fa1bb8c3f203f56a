import { erc20Abi, maxUint256, zeroAddress } from 'viem';
import { packagedArtifacts } from './artifacts.mjs';
import { worth } from './assets.mjs';

const POOLS = [
  { symbols: ['WETH', 'USDC'], fee: 500, tickSpacing: 10 },
  { symbols: ['WETH', 'USDC'], fee: 3000, tickSpacing: 60 },
  { symbols: ['WBTC', 'WETH'], fee: 3000, tickSpacing: 60 },
];
const DOLLARS_PER_SIDE = 300_000_000n;
const MAX_TICK = 887_272;

/** Deploys Uniswap V3 with full-range pools, out of tokens that `admin` already holds. */
export async function deployUniswap(deployer, { tokens, admin }) {
  const weth = tokens.WETH.address;
  const periphery = deployer.from(packagedArtifacts('@uniswap/v3-periphery'));
  const factory = await deployer.from(packagedArtifacts('@uniswap/v3-core'))('UniswapV3Factory');
  const positions = await periphery('NonfungiblePositionManager', factory.address, weth, zeroAddress);
  const quoter = await periphery('QuoterV2', factory.address, weth);
  const routers = deployer.from(packagedArtifacts('@uniswap/swap-router-contracts'));
  const router = await routers('SwapRouter02', zeroAddress, factory.address, positions.address, weth);

  for (const { address } of Object.values(tokens)) {
    await deployer.at(address, { abi: erc20Abi }).write('approve', positions.address, maxUint256);
  }
  for (const { symbols, fee, tickSpacing } of POOLS) {
    const [first, second] = symbols
      .map((symbol) => ({ address: tokens[symbol].address, amount: worth(symbol, DOLLARS_PER_SIDE) }))
      .sort((a, b) => (BigInt(a.address) < BigInt(b.address) ? -1 : 1));
    const sqrtPriceX96 = BigInt(Math.round(Math.sqrt(Number(second.amount) / Number(first.amount)) * 2 ** 96));
    await positions.write('createAndInitializePoolIfNecessary', first.address, second.address, fee, sqrtPriceX96);
    const tickUpper = MAX_TICK - (MAX_TICK % tickSpacing);
    await positions.write('mint', {
      token0: first.address,
      token1: second.address,
      fee,
      tickLower: -tickUpper,
      tickUpper,
      amount0Desired: first.amount,
      amount1Desired: second.amount,
      amount0Min: 0n,
      amount1Min: 0n,
      recipient: admin,
      deadline: maxUint256,
    });
  }
  return {
    uniswapRouter: router.address,
    uniswapQuoter: quoter.address,
    uniswapFactory: factory.address,
    uniswapPositions: positions.address,
  };
}
