import { decodeFunctionData, encodeFunctionData, parseAbi } from 'viem/utils';
import { word } from '../../chain/erc20.ts';
import { zeroAddress } from '../../money/address.ts';
import { LeashError } from '../../money/errors.ts';
import { type Address, type Hex, isNative } from '../../money/token.ts';
import { afterSlippage, type Order, wholeBps } from '../swap/venue.ts';
import type { ApiQuote } from './api.ts';

const abi = parseAbi(['function exec(address operator, address token, uint256 amount, address target, bytes data)']);

/** Settler's `execute((address recipient, address buyToken, uint256 minAmountOut), bytes[], bytes32)`. */
const executeSelector = '0x1fff991f';

export interface Expected {
  order: Order;
  wallet: Address;
  allowanceHolder: Address;
  /** The Settlers that 0x's registry vouches for now. */
  settlers: Address[];
}

function untrusted(what: string): LeashError {
  const message = `0x's quote ${what}, so nothing was signed. Try again, or use --via uniswap-v3.`;
  return new LeashError('simulation_reverted', 'untrusted-quote', message);
}

function decodeExec(data: Hex): readonly [Address, Address, bigint, Address, Hex] {
  try {
    return decodeFunctionData({ abi, data }).args;
  } catch {
    throw untrusted("is not a call of AllowanceHolder's exec");
  }
}

/**
 * Checks a quote's transaction against our own figures, and gives a way to encode it with our own minimum.
 * The Settler's actions stay opaque: the amount bounds what they can take and the minimum what they must return.
 */
export function checkCalldata({ transaction, buyAmount }: ApiQuote, expected: Expected): (minimum: bigint) => Hex {
  const { sell, buy, slippageBps } = expected.order;
  if (transaction.to.toLowerCase() !== expected.allowanceHolder.toLowerCase()) {
    throw untrusted('is addressed to another contract than AllowanceHolder');
  }
  const [operator, token, amount, target, inner] = decodeExec(transaction.data);
  const sellsCoin = isNative(sell.token);
  if (operator !== target || !expected.settlers.includes(target)) throw untrusted("names a target that is not 0x's");
  if (token !== (sellsCoin ? zeroAddress : sell.token.address)) throw untrusted('sells another token');
  if (amount !== sell.amount) throw untrusted('sells another amount');
  if (transaction.value !== (sellsCoin ? sell.amount : 0n)) throw untrusted('attaches another amount of the coin');

  // The three fields come first and have a fixed size, so no offset can make them read two ways.
  const [, recipient, buyToken, minimum, rest] = /^.{10}(.{64})(.{64})(.{64})(.+)$/.exec(inner) ?? [];
  if (!inner.startsWith(executeSelector) || !rest) throw untrusted("is not a call of the Settler's execute");
  if (recipient !== word(expected.wallet)) throw untrusted('pays another recipient');
  if (buyToken !== word(buy.address)) throw untrusted('buys another token');
  const theirs = BigInt(`0x${minimum}`);
  const rounding = buyAmount / wholeBps + 1n;
  if (theirs === 0n || theirs + rounding < afterSlippage(buyAmount, slippageBps)) {
    throw untrusted('has a lower minimum than the slippage allows');
  }
  return (ours) => {
    const execute: Hex = `${executeSelector}${recipient}${buyToken}${word(ours)}${rest}`;
    return encodeFunctionData({ abi, args: [operator, token, amount, target, execute] });
  };
}
