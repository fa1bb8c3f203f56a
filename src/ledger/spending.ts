import type { Bucket, Usage } from '../money/facts.ts';
import type { Batch } from './batch.ts';
import { potsOf, spentCharges } from './charges.ts';
import type { Request } from './request.ts';

// Spending is kept three ways, each updated as a request settles, so that no question reads the history:
// `total` by pot, `recent <pot>` by minute, and `dates` by day for charts.

/** One minute's spending. It ages from the last payment in it, so never too early. */
export interface Minute {
  amount: bigint;
  atMs: number;
}

export interface DatedSpending {
  day: string;
  chain: string;
  chainId: number;
  bucket: Bucket;
  amount: bigint;
}

const dayMs = 86_400_000;
const daysCharted = 30;
const dateOf = (timeMs: number): string => new Date(timeMs).toISOString().slice(0, 10);

export function addToTotals(batch: Batch, request: Request): void {
  for (const { bucket, amount, atMs } of spentCharges(request)) {
    for (const pot of potsOf(request, bucket)) {
      batch.set('total', pot, (batch.get<bigint>('total', pot) ?? 0n) + amount);
      addToMinute(batch, `recent ${pot}`, amount, atMs);
    }
    if (bucket !== 'usd')
      addToDate(batch, { day: dateOf(atMs), chain: request.chain, chainId: request.chainId, bucket, amount });
  }
}

function addToMinute(batch: Batch, scope: string, amount: bigint, atMs: number): void {
  const key = String(Math.floor(atMs / 60_000));
  const minute = batch.get<Minute>(scope, key);
  batch.set(scope, key, { amount: (minute?.amount ?? 0n) + amount, atMs: Math.max(atMs, minute?.atMs ?? 0) });
  if (minute) return;
  // Forgotten only when both clocks agree that it is well past counting.
  const oldest = (Math.min(atMs, Date.now()) - dayMs) / 60_000 - 60;
  for (const old of batch.keys(scope)) if (Number(old) < oldest) batch.set(scope, old, undefined);
}

function addToDate(batch: Batch, spending: DatedSpending): void {
  const key = `${spending.day} ${spending.chainId} ${spending.bucket}`;
  const earlier = batch.get<DatedSpending>('dates', key);
  batch.set('dates', key, { ...spending, amount: spending.amount + (earlier?.amount ?? 0n) });
  if (earlier) return;
  const oldest = dateOf(Date.parse(spending.day) - daysCharted * dayMs);
  for (const old of batch.keys('dates')) if (old < oldest) batch.set('dates', old, undefined);
}

/** A pot's minutes in order of time, each with the sum of those before it, so that any 24 hours is one search. */
export type Timeline = (Minute & { before: bigint })[];

export function timelineOf(minutes: Minute[]): Timeline {
  let sum = 0n;
  return minutes
    .toSorted((a, b) => a.atMs - b.atMs)
    .map(({ amount, atMs }) => {
      sum += amount;
      return { amount, atMs, before: sum - amount };
    });
}

/** The first of a timeline's minutes for which a test holds that, once true, stays true. */
function firstWhere(timeline: Timeline, holds: (minute: Timeline[number]) => boolean): Timeline[number] | undefined {
  let [low, high] = [0, timeline.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(timeline[middle] as Timeline[number])) high = middle;
    else low = middle + 1;
  }
  return timeline[low];
}

export function usageOf(spent: bigint, timeline: Timeline, held: bigint, nowMs: number): Usage {
  const newest = timeline.at(-1);
  const all = newest ? newest.before + newest.amount : 0n;
  const aged = firstWhere(timeline, ({ atMs }) => atMs + dayMs > nowMs)?.before ?? all;
  return {
    total: spent + held,
    day: all - aged + held,
    held,
    freesAtMs(wanted) {
      const enough = firstWhere(timeline, ({ before, amount }) => before + amount - aged >= wanted);
      return enough && enough.atMs + dayMs;
    },
  };
}
