import type { Payment } from '../catalog/payment.ts';
import type { Batch } from '../ledger/batch.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { type Request, statusOf } from '../ledger/request.ts';

const kept = 25;

/** Keeps how long the latest payments took from request to receipt, with and without the owner. */
export function addTiming(batch: Batch, request: Request): void {
  const seenAtMs = request.steps.at(-1)?.outcome?.seenAtMs;
  if (seenAtMs === undefined || statusOf(request) !== 'confirmed') return;
  const kind = request.approval ? 'approval' : 'automatic';
  const earlier = batch.get<number[]>('timings', kind) ?? [];
  batch.set('timings', kind, [...earlier, Math.max(0, seenAtMs - request.createdAtMs)].slice(-kept));
}

export function typicalTimes(ledger: Ledger): Pick<Payment, 'typical_approval_seconds' | 'typical_automatic_seconds'> {
  const median = (kind: string): number | null => {
    const sorted = (ledger.get<number[]>('timings', kind) ?? []).toSorted((a, b) => a - b);
    const middleMs = sorted[Math.floor(sorted.length / 2)];
    return middleMs === undefined ? null : Math.ceil(middleMs / 100) / 10;
  };
  return { typical_approval_seconds: median('approval'), typical_automatic_seconds: median('automatic') };
}
