import { parseAbi } from 'viem/utils';
import { type ChainConfig, findToken, resolveToken } from '../../chain/config.ts';
import { invalid, type LeashError } from '../../money/errors.ts';
import { type Address, isNative, type Token } from '../../money/token.ts';

// Results list only the leading fields that we read, which every version of V3 has kept in place.
export const poolAbi = parseAbi([
  'function ADDRESSES_PROVIDER() view returns (address)',
  'function getReservesList() view returns (address[])',
  'function getReserveData(address) view returns ((uint256 configuration, uint128, uint128 supplyRate, uint128, uint128 borrowRate, uint128, uint40, uint16 id, address depositToken, address, address debtToken))',
  'function getConfiguration(address) view returns (uint256)',
  'function getUserAccountData(address) view returns (uint256 collateral, uint256 debt, uint256 canBorrow, uint256, uint256, uint256 healthFactor)',
  'function getUserConfiguration(address) view returns (uint256)',
  'function getUserEMode(address) view returns (uint256)',
  'function getEModeCategoryData(uint8) view returns ((uint16, uint16 threshold, uint16, address priceSource, string))',
  'function getEModeCategoryCollateralConfig(uint8) view returns (uint16, uint16 threshold)',
  'function getEModeCategoryCollateralBitmap(uint8) view returns (uint128)',
  'function supply(address asset, uint256 amount, address onBehalfOf, uint16 referral)',
  'function withdraw(address asset, uint256 amount, address to)',
  'function borrow(address asset, uint256 amount, uint256 rateMode, uint16 referral, address onBehalfOf)',
  'function repay(address asset, uint256 amount, uint256 rateMode, address onBehalfOf)',
]);

export interface Pool {
  address: Address;
  abi: typeof poolAbi;
}

export function poolOf({ name, contracts }: ChainConfig): Pool {
  if (contracts.aavePool) return { address: contracts.aavePool, abi: poolAbi };
  const fix = `leash chain set ${name} --contract aavePool=0x…`;
  throw invalid('protocol-not-on-chain', `Aave is not set up on ${name}. The owner can add it: \`${fix}\`.`);
}

/** The fields that we use of a reserve's packed configuration. */
export function unpackConfiguration(packed: bigint) {
  const bits = (from: number, count: number): bigint => BigInt.asUintN(count, packed >> BigInt(from));
  const open = bits(56, 1) === 1n && bits(57, 1) === 0n && bits(60, 1) === 0n;
  return {
    ltvBps: bits(0, 16),
    thresholdBps: bits(16, 16),
    decimals: Number(bits(48, 8)),
    canBorrow: open && bits(58, 1) === 1n,
    /** Before 3.2; since then a category lists its members. */
    eMode: Number(bits(168, 8)),
    isolated: bits(212, 40) !== 0n,
  };
}

export const twinSuffix = '.aave';

/** Where Aave has a test token of its own, pinned as `USDC.aave`, the plain symbol means that one. */
export function resolveReserveToken(chain: ChainConfig, name: string): Token {
  poolOf(chain);
  const token = findToken(chain, name.trim() + twinSuffix) ?? resolveToken(chain, name);
  if (!isNative(token)) return token;
  const wrapped = `W${token.symbol}`;
  const message = `Aave holds ${wrapped}, not ${token.symbol}. \`leash swap ${token.symbol} ${wrapped} AMOUNT\` wraps it one for one.`;
  throw invalid('not-a-reserve', message);
}

export const notListed = (token: Token, chain: ChainConfig): LeashError =>
  invalid(
    'not-a-reserve',
    `Aave on ${chain.name} does not take ${token.symbol}. \`leash aave rates\` lists what it takes.`,
  );
