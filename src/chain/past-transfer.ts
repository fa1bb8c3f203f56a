import type { Address, Hex, Token } from '../money/token.ts';
import type { Movement } from './erc20.ts';

export interface PastTransfer extends Movement {
  hash: Hex;
  block: number;
  timeMs?: number;
}

export interface HistoryQuery {
  holder: Address;
  tokens: Token[];
  /** The newest block, still on its way so that the first query need not wait for it. */
  head: Promise<number>;
  /** A source may stop once it has this many. */
  enough: number;
}

/** Every transfer that a source can see from `fromBlock` on. */
export interface History {
  fromBlock: number;
  transfers: PastTransfer[];
}
