export type Hex = `0x${string}`;

/** Always EIP-55, so two addresses compare with `===`. */
export type Address = `0x${string}`;

/** Stands for a chain's own coin wherever a token's address is wanted, as it does in nodes' traces. */
export const nativeAddress: Address = '0xEeeeeEeeeEeEeeEeEeEeeEEEeeeeEeeeeeeeEEeE';

export interface Token {
  /** The name that the owner or a preset pinned, never one that a contract reports. */
  symbol: string;
  address: Address;
  decimals: number;
}

export interface Quantity {
  token: Token;
  amount: bigint;
}

export const isNative = (token: Token): boolean => token.address === nativeAddress;
