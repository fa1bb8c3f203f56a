import { invalid } from '../money/errors.ts';
import { didYouMean, quoted } from '../money/text.ts';
import { type Address, nativeAddress, type Token } from '../money/token.ts';

export const contractNames = [
  'weth',
  'uniswapRouter',
  'uniswapQuoter',
  'uniswapFactory',
  'zeroExAllowanceHolder',
  'zeroExRegistry',
  'aavePool',
  'aaveFaucet',
  'sequencerFeed',
  'l1FeeOracle',
] as const;

/** A price feed that is updated at least once a heartbeat. */
export interface Feed {
  address: Address;
  heartbeatSeconds: number;
  /** For a feed that is not in dollars: the feed of what it is in. */
  unit?: Feed;
}

/** Everything known about a chain: a preset with the owner's settings over it, or the owner's alone. */
export interface ChainConfig {
  name: string;
  id: number;
  /** The symbol of its own coin, which has 18 decimals. */
  coin: string;
  /** Its money is worth nothing: dollar limits and reference prices leave it out. */
  testnet: boolean;
  /** Secret: a URL may hold a key. */
  rpc: string[];
  /** An explorer's origin, for links. */
  explorer?: string;
  blockTimeMs: number;
  /** Blocks after which a transaction counts as settled, in place of the node's `safe` block. */
  depth?: number;
  /** The pinned ERC-20 tokens. */
  tokens: Token[];
  /** `l1FeeOracle` marks an OP-stack rollup. */
  contracts: Partial<Record<(typeof contractNames)[number], Address>>;
  /** By token symbol. */
  feeds: Record<string, Feed>;
}

export function coinOf(chain: ChainConfig): Token {
  return { symbol: chain.coin, address: nativeAddress, decimals: 18 };
}

export function assetsOf(chain: ChainConfig): Token[] {
  return [coinOf(chain), ...chain.tokens];
}

/** Finds a pinned token by symbol or address, in any case. */
export function findToken(chain: ChainConfig, name: string): Token | undefined {
  const wanted = name.trim().toLowerCase();
  return assetsOf(chain).find(({ symbol, address }) => [symbol.toLowerCase(), address.toLowerCase()].includes(wanted));
}

/** The only way from a name to a token: what a contract calls itself is never asked. */
export function resolveToken(chain: ChainConfig, name: string): Token {
  const token = findToken(chain, name);
  if (token) return token;
  const symbols = assetsOf(chain).map(({ symbol }) => symbol);
  throw invalid(
    'unknown-token',
    `${quoted(name)} is not a pinned token on ${chain.name}, which has ${symbols.join(', ')}.${didYouMean(name, symbols)} The owner pins others with \`leash token add\`.`,
  );
}

/** The contracts that only our own calls can spend an allowance through, by their name in the policy. */
export function protocolSpenders({ contracts }: ChainConfig): Record<string, Address> {
  const named = {
    'uniswap-v3': contracts.uniswapRouter,
    '0x': contracts.zeroExAllowanceHolder,
    'aave-v3': contracts.aavePool,
  };
  return Object.fromEntries(Object.entries(named).filter((entry): entry is [string, Address] => Boolean(entry[1])));
}
