import { getAddress, parseAbi } from 'viem/utils';
import { sum } from '../money/amount.ts';
import type { Address, Hex } from '../money/token.ts';
import type { Log } from './reads.ts';

export const erc20Abi = parseAbi([
  'function allowance(address owner, address spender) view returns (uint256)',
  'function decimals() view returns (uint8)',
]);

export const transferTopic = '0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef';
export const approvalTopic = '0x8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b925';

// These three are on every payment's path, where a general encoder costs more than the rest of the planning.
export const word = (value: Address | bigint): string =>
  (typeof value === 'bigint' ? value.toString(16) : value.slice(2).toLowerCase()).padStart(64, '0');
export const balanceOfData = (holder: Address): Hex => `0x70a08231${word(holder)}`;
export const transferData = (to: Address, amount: bigint): Hex => `0xa9059cbb${word(to)}${word(amount)}`;
export const approveData = (spender: Address, amount: bigint): Hex => `0x095ea7b3${word(spender)}${word(amount)}`;

/** A `Transfer`, or an `Approval` from an owner to a spender. */
export interface Movement {
  token: Address;
  from: Address;
  to: Address;
  amount: bigint;
}

/** An NFT's event has its id where the amount would be, and counts as 1. */
export function movements(logs: readonly Log[], topic: Hex = transferTopic): Movement[] {
  return logs.flatMap(({ address, topics: [kind, from, to, id], data }) => {
    if (kind !== topic || from?.length !== 66 || to?.length !== 66) return [];
    const amount = id === undefined && /^0x[0-9a-f]{64}/i.test(data) ? BigInt(data.slice(0, 66)) : 1n;
    return [{ token: address, from: getAddress(`0x${from.slice(26)}`), to: getAddress(`0x${to.slice(26)}`), amount }];
  });
}

/** How much of a token the logs show leaving (`from`) or reaching (`to`) an address. */
export function moved(logs: readonly Log[], token: Address, side: 'from' | 'to', holder: Address): bigint {
  const matching = movements(logs).filter((movement) => movement.token === token && movement[side] === holder);
  return sum(matching.map(({ amount }) => amount));
}
