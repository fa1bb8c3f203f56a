import type { Batch } from '../ledger/batch.ts';
import { type Request, transactionsOf } from '../ledger/request.ts';
import type { Address } from '../money/token.ts';
import type { Keeper } from './keeper.ts';

/** One account on one chain: the sequence of nonces that its transactions share. */
export interface Lane {
  chainId: number;
  from?: Address;
}

export interface Nonces {
  /** The next one to sign with. */
  next: number;
  /** Those below this are in safe blocks, so an endpoint that counts fewer is behind. */
  settled: number;
}

export const laneKey = ({ chainId, from }: Lane): string => `${chainId} ${from}`;
export const sameLane = (a: Lane, b: Lane): boolean => a.chainId === b.chainId && a.from === b.from;

/** Nothing before first use. The start is in the vault too, so a ledger from before that is noticed. */
export function noncesOf(keeper: Keeper, lane: Lane): Nonces | undefined {
  const start = keeper.vault.contents.startingNonces?.[laneKey(lane)];
  return keeper.ledger.get('nonces', laneKey(lane)) ?? (start === undefined ? undefined : { next: start, settled: 0 });
}

export function setStartingNonce(keeper: Keeper, lane: Lane, nonce: number): void {
  keeper.vault.update((draft) => {
    draft.startingNonces = { ...draft.startingNonces, [laneKey(lane)]: nonce };
  });
}

export function raiseNonces(batch: Batch, lane: Lane, to: Partial<Nonces>): void {
  const { next, settled } = batch.get<Nonces>('nonces', laneKey(lane)) ?? { next: 0, settled: 0 };
  batch.set('nonces', laneKey(lane), {
    next: Math.max(next, to.next ?? 0),
    settled: Math.max(settled, to.settled ?? 0),
  });
}

export function unsettledIn(keeper: Keeper, lane: Lane): Request[] {
  return keeper.ledger.unsettled().filter((request) => sameLane(request, lane));
}

/** How many of the lane's transactions we have seen in a block, or come up to the last that is `awaited`. */
export function includedCount(keeper: Keeper, lane: Lane, awaited = (_: Request): boolean => false): number {
  let count = noncesOf(keeper, lane)?.settled ?? 0;
  for (const request of unsettledIn(keeper, lane)) {
    for (const step of transactionsOf(request))
      if (step.outcome || awaited(request)) count = Math.max(count, step.nonce + 1);
  }
  return count;
}
