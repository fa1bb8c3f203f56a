import { divideUp } from '../../money/amount.ts';
import { LeashError } from '../../money/errors.ts';
import type { Address, Quantity, Token } from '../../money/token.ts';
import type { Labels } from '../allowance/steps.ts';
import type { Call, PlanContext } from '../protocol.ts';

export type VenueName = 'uniswap-v3' | '0x';

export interface Order {
  sell: Quantity;
  buy: Token;
  slippageBps: number;
}

export interface Quote {
  route: string;
  expected: bigint;
  /** The transaction, which reverts unless at least `minimum` arrives. */
  call(minimum: bigint): Pick<Call, 'to' | 'data' | 'value' | 'foreign' | 'gasGuess'>;
  /** How far the order itself moves the price, where the venue can tell. */
  impactBps?(): Promise<number | undefined>;
}

/** A place to swap. */
export interface Venue {
  name: VenueName;
  /** Each venue names its allowance steps apart, so that a request stays with the one that it approved. */
  labels: Labels;
  /** Who draws on the allowance. Throws, with no network, when the venue cannot be used here. */
  spender(context: PlanContext): Address;
  /** At least one, in one round trip. */
  quote(order: Order, context: PlanContext): Promise<Quote[]>;
}

export const wholeBps = 10_000n;

/** Rounds up, so that the slippage is never more than was asked for. */
export function afterSlippage(expected: bigint, slippageBps: number): bigint {
  return divideUp(expected * (wholeBps - BigInt(slippageBps)), wholeBps);
}

/** How far `actual` falls short of `ideal`, rounded up. */
export function shortfallBps(actual: bigint, ideal: bigint): number {
  return actual >= ideal ? 0 : Number(divideUp((ideal - actual) * wholeBps, ideal));
}

export const noRoute = (reason: string, message: string): LeashError => new LeashError('no_route', reason, message);
