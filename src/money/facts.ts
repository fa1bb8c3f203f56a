import type { Address, Quantity, Token } from './token.ts';

/**
 * What a request would do, as a protocol states it and the policy judges it. A fact that takes the network
 * to learn is absent at the first check and present at the second.
 */
export interface Facts {
  /** Who is paid by a transfer. */
  recipient?: Address;
  /** What is charged to an asset's budget. With `--max` the amount is 0 until the plan is made. */
  spend?: Quantity;
  /** Other assets involved, which must be in the policy but are not charged. */
  touches?: Token[];
  /** Names that must all be in `contracts`: `uniswap-v3`, `0x`, `aave-v3`, `aave-faucet`. */
  contracts?: string[];
  /** Names of which one must be in `contracts`, while the venue is still to be chosen. */
  oneOfContracts?: string[];
  /**
   * An allowance granted by `approve set`. `protocol` is set when the spender is one of our own pinned contracts,
   * and `cap` is then the balance or debt that it could serve.
   */
  allowance?: { spender: Address; amount: bigint; protocol?: string; cap?: Quantity };
  swap?: {
    slippageBps: number;
    /** How far the signed minimum is below the reference price; `unknown` when a mainnet has no price for it. */
    lossBps?: number | 'unknown';
  };
  /** Present for a borrow or a withdrawal. */
  loan?: {
    /** Afterwards, in units of 10^-18; `maxUint256` with no debt. */
    healthFactor: bigint;
    /** The whole debt afterwards, present when the request adds to it. */
    debtUsd?: bigint;
    /** What a reorganisation could add to that. */
    doubtfulUsd?: bigint;
    /** A sentence and a command for the most that would keep the health factor at `minimum`. */
    advise(minimum: bigint): { sentence: string; command?: string };
  };
  x402?: { origin: string; payTo?: Address };
  /** The dollar value of `spend`, once looked up; `unknown` when there is no trustworthy price. */
  spendUsd?: bigint | 'unknown';
  /** The most that all the request's transactions can cost, in the chain's own coin. */
  feeWei?: bigint;
}

/** What spending is counted in: a token's address, fees, the fees of `aave protect`, or dollars. */
export type Bucket = Address | 'fees' | 'protect-fees' | 'usd';

/** One counter. Without `agent` it is the whole wallet's. Dollars span chains, so their `chainId` is 0. */
export interface Pot {
  chainId: number;
  bucket: Bucket;
  agent?: string;
}

/** What a pot has used, holds included. */
export interface Usage {
  total: bigint;
  /** In the last 24 hours. */
  day: bigint;
  /** The part of both that is not settled yet. */
  held: bigint;
  /** When `day` will have fallen by `amount` (ms since 1970), or nothing if ageing alone cannot do that. */
  freesAtMs(amount: bigint): number | undefined;
}
