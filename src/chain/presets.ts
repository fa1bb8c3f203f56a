import type { Address, Token } from '../money/token.ts';
import type { ChainConfig, Feed } from './config.ts';

// Tokens, Aave's pools and the mainnets' Chainlink feeds are those of Aave's address book, Uniswap's contracts those
// of its deployment lists, and endpoints mostly viem's. A feed prices the token itself, never what it is pegged to.
// `USDC` is always Circle's own. A `.aave` token is the mock that Aave's test market takes in its place.

const token = (symbol: string, decimals: number, address: Address): Token => ({ symbol, address, decimals });
const feed = (address: Address, heartbeatSeconds: number): Feed => ({ address, heartbeatSeconds });
const etherFeeds = (ether: Feed): Record<string, Feed> => ({ ETH: ether, WETH: ether });

const opStackWeth = token('WETH', 18, '0x4200000000000000000000000000000000000006');
/** The same on every OP-stack rollup. */
export const l1FeeOracle: Address = '0x420000000000000000000000000000000000000F';
const zeroEx = {
  zeroExAllowanceHolder: '0x0000000000001fF3684f28c67538d4D072C22734',
  zeroExRegistry: '0x00000000000004533Fe15556B1E086BB1A72cEae',
} as const;
const firstUniswap = {
  uniswapRouter: '0x68b3465833fb72A70ecDF485E0e4C7bD8665Fc45',
  uniswapQuoter: '0x61fFE014bA17989E743c5F6cB21bF9697530B21e',
  uniswapFactory: '0x1F98431c8aD98523631AE4a59f267346ea31F984',
} as const;

const chains: Omit<ChainConfig, 'coin'>[] = [
  {
    name: 'ethereum',
    id: 1,
    testnet: false,
    rpc: ['https://ethereum.reth.rs/rpc'],
    explorer: 'https://etherscan.io',
    blockTimeMs: 12_000,
    tokens: [
      token('USDC', 6, '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48'),
      token('WETH', 18, '0xC02aaA39b223FE8D0A0e5C4F27eAD9083C756Cc2'),
      token('USDT', 6, '0xdAC17F958D2ee523a2206206994597C13D831ec7'),
      token('DAI', 18, '0x6B175474E89094C44Da98b954EedeAC495271d0F'),
      token('WBTC', 8, '0x2260FAC5E5542a773Aa44fBCfeDf7C193bc2C599'),
      token('cbBTC', 8, '0xcbB7C0000aB88B473b1f5aFd9ef808440eed33Bf'),
    ],
    contracts: { ...firstUniswap, ...zeroEx, aavePool: '0x87870Bca3F3fD6335C3F4ce8392D69350B4fA4E2' },
    feeds: {
      ...etherFeeds(feed('0x5f4eC3Df9cbd43714FE2740f5E3616155c5b8419', 3600)),
      USDC: feed('0x8fFfFfd4AfB6115b954Bd326cbe7B4BA576818f6', 82_800),
      USDT: feed('0x3E7d1eAB13ad0104d2750B8863b489D65364e32D', 86_400),
      DAI: feed('0xAed0c38402a5d19df6E4c03F4E2DceD6e29c1ee9', 3600),
      // Here WBTC has a feed in BTC only.
      WBTC: {
        ...feed('0xfdFD9C85aD200c506Cf9e21F1FD8dd01932FBB23', 86_400),
        unit: feed('0xF4030086522a5bEEa4988F8cA5B36dbC97BeE88c', 3600),
      },
      cbBTC: feed('0x2665701293fCbEB223D11A08D826563EDcCE423A', 86_400),
    },
  },
  {
    name: 'base',
    id: 8453,
    testnet: false,
    rpc: ['https://mainnet.base.org'],
    explorer: 'https://basescan.org',
    blockTimeMs: 2000,
    tokens: [
      token('USDC', 6, '0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913'),
      opStackWeth,
      token('cbBTC', 8, '0xcbB7C0000aB88B473b1f5aFd9ef808440eed33Bf'),
    ],
    contracts: {
      l1FeeOracle,
      ...zeroEx,
      uniswapRouter: '0x2626664c2603336E57B271c5C0b26F421741e481',
      uniswapQuoter: '0x3d4e44Eb1374240CE5F1B871ab261CD16335B76a',
      uniswapFactory: '0x33128a8fC17869897dcE68Ed026d694621f6FDfD',
      aavePool: '0xA238Dd80C259a72e81d7e4664a9801593F98d1c5',
      sequencerFeed: '0xBCF85224fc0756B9Fa45aA7892530B47e10b6433',
    },
    feeds: {
      // Chainlink's standard proxy. The address book's 0x7104… has become the secondary one, meant for liquidations.
      ...etherFeeds(feed('0x50015f8b17fb2C290Dde41fDc246ed0dcEE93a8b', 1200)),
      USDC: feed('0x7e860098F58bBFC8648a4311b374B1D669a2bc6B', 86_400),
      cbBTC: feed('0x07DA0E54543a844a80ABE69c8A12F22B3aA59f9D', 1200),
    },
  },
  {
    name: 'arbitrum',
    id: 42_161,
    testnet: false,
    rpc: ['https://arb1.arbitrum.io/rpc'],
    explorer: 'https://arbiscan.io',
    blockTimeMs: 250,
    tokens: [
      token('USDC', 6, '0xaf88d065e77c8cC2239327C5EDb3A432268e5831'),
      token('WETH', 18, '0x82aF49447D8a07e3bd95BD0d56f35241523fBab1'),
      token('USDT', 6, '0xFd086bC7CD5C481DCC9C85ebE478A1C0b69FCbb9'),
      token('DAI', 18, '0xDA10009cBd5D07dd0CeCc66161FC93D7c9000da1'),
      token('WBTC', 8, '0x2f2a2543B76A4166549F7aaB2e75Bef0aefC5B0f'),
    ],
    contracts: {
      ...firstUniswap,
      ...zeroEx,
      aavePool: '0x794a61358D6845594F94dc1DB02A252b5b4814aD',
      sequencerFeed: '0xFdB631F5EE196F0ed6FAa767959853A9F217697D',
    },
    feeds: {
      ...etherFeeds(feed('0x639Fe6ab55C921f74e7fac1ee960C0B6293ba612', 1755)),
      USDC: feed('0x50834F3163758fcC1Df9973b6e91f0F0F0434aD3', 255),
      USDT: feed('0x3f3f5dF88dC9F13eac63DF89EC16ef6e7E25DdE7', 255),
      DAI: feed('0xc5C8E77B397E531B8EC06BFb0048328B30E9eCfB', 86_400),
      WBTC: feed('0xd0C7101eACbB49F3deCcCc166d238410D6D46d57', 86_400),
    },
  },
  {
    name: 'optimism',
    id: 10,
    testnet: false,
    rpc: ['https://mainnet.optimism.io'],
    explorer: 'https://optimistic.etherscan.io',
    blockTimeMs: 2000,
    tokens: [
      token('USDC', 6, '0x0b2C639c533813f4Aa9D7837CAf62653d097Ff85'),
      opStackWeth,
      token('USDT', 6, '0x94b008aA00579c1307B0EF2c499aD98a8ce58e58'),
      token('DAI', 18, '0xDA10009cBd5D07dd0CeCc66161FC93D7c9000da1'),
      token('WBTC', 8, '0x68f180fcCe6836688e9084f035309E29Bf0A2095'),
    ],
    contracts: {
      l1FeeOracle,
      ...firstUniswap,
      ...zeroEx,
      aavePool: '0x794a61358D6845594F94dc1DB02A252b5b4814aD',
      sequencerFeed: '0x371EAD81c9102C9BF4874A9075FFFf170F2Ee389',
    },
    feeds: {
      ...etherFeeds(feed('0x13e3Ee699D1909E989722E753853AE30b17e08c5', 1200)),
      USDC: feed('0x16a9FA2FDa030272Ce99B29CF780dFA30361E0f3', 86_400),
      USDT: feed('0xECef79E109e997bCA29c1c0897ec9d7b03647F5E', 86_400),
      DAI: feed('0x8dBa75e83DA73cc766A7e5a0ee71F656BAb470d6', 86_400),
      WBTC: feed('0x718A5788b89454aAE3A028AE9c111A29Be6c2a6F', 1200),
    },
  },
  {
    name: 'sepolia',
    id: 11_155_111,
    testnet: true,
    rpc: ['https://ethereum-sepolia-rpc.publicnode.com', 'https://11155111.rpc.thirdweb.com'],
    explorer: 'https://sepolia.etherscan.io',
    blockTimeMs: 12_000,
    tokens: [
      token('USDC', 6, '0x1c7D4B196Cb0C7B01d743Fbc6116a902379C7238'),
      token('WETH', 18, '0xfFf9976782d46CC05630D1f6eBAb18b2324d6B14'),
      token('USDC.aave', 6, '0x94a9D9AC8a22534E3FaCa9F4e7F2E2cf85d5E4C8'),
      token('WETH.aave', 18, '0xC558DBdd856501FCd9aaF1E62eae57A9F0629a3c'),
      token('WBTC.aave', 8, '0x29f2D40B0605204364af54EC677bD022dA425d03'),
    ],
    contracts: {
      uniswapRouter: '0x3bFA4769FB09eefC5a80d6E87c3B9C650f7Ae48E',
      uniswapQuoter: '0xEd1f6473345F45b75F8179591dd5bA1888cf2FB3',
      uniswapFactory: '0x0227628f3F023bb0B980b67D528571c95c6DaC1c',
      aavePool: '0x6Ae43d3271ff6888e7Fc43Fd7321a503ff738951',
      aaveFaucet: '0xC959483DBa39aa9E78757139af0e9a2EDEb3f42D',
    },
    feeds: etherFeeds(feed('0x694AA1769357215DE4FAC081bf1f309aDC325306', 3600)),
  },
  {
    name: 'base-sepolia',
    id: 84_532,
    testnet: true,
    rpc: ['https://sepolia.base.org'],
    explorer: 'https://sepolia.basescan.org',
    blockTimeMs: 2000,
    tokens: [
      token('USDC', 6, '0x036CbD53842c5426634e7929541eC2318f3dCF7e'),
      opStackWeth,
      token('USDC.aave', 6, '0xba50Cd2A20f6DA35D788639E581bca8d0B5d4D5f'),
      token('WBTC.aave', 8, '0x54114591963CF60EF3aA63bEfD6eC263D98145a4'),
    ],
    contracts: {
      l1FeeOracle,
      uniswapRouter: '0x94cC0AaC535CCDB3C01d6787D6413C739ae12bc4',
      uniswapQuoter: '0xC5290058841028F1614F3A6F0F5816cAd0df5E27',
      uniswapFactory: '0x4752ba5DBc23f44D87826276BF6Fd6b1C372aD24',
      aavePool: '0x8bAB6d1b75f19e9eD9fCe8b9BD338844fF79aE27',
      aaveFaucet: '0xD9145b5F45Ad4519c7ACcD6E0A4A82e83bB8A6Dc',
    },
    feeds: etherFeeds(feed('0x4aDC67696bA383F43DD60A9e78F2C97Fbbfc7cb1', 3600)),
  },
];

export const presets: Record<string, ChainConfig> = Object.fromEntries(
  chains.map((chain) => {
    const weth = chain.tokens.find(({ symbol }) => symbol === 'WETH')?.address;
    return [chain.name, { ...chain, coin: 'ETH', contracts: { weth, ...chain.contracts } }];
  }),
);
