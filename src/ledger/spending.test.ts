import fc from 'fast-check';
import { expect, test } from 'vitest';
import { timelineOf, usageOf } from './spending.ts';

const dayMs = 86_400_000;
const time = fc.integer({ min: 0, max: 3 * dayMs });
const minutes = fc.array(fc.record({ amount: fc.bigInt(1n, 1000n), atMs: time }), { maxLength: 40 });

test('a day is what was spent in the last 24 hours, and frees exactly when it says', () => {
  const property = fc.property(minutes, time, fc.bigInt(1n, 5000n), (spent, nowMs, wanted) => {
    const dayAt = (atMs: number) =>
      spent.reduce((sum, minute) => sum + (minute.atMs > atMs - dayMs ? minute.amount : 0n), 0n);
    const usage = usageOf(0n, timelineOf(spent), 7n, nowMs);
    expect(usage.day).toBe(dayAt(nowMs) + 7n);
    const freesAtMs = usage.freesAtMs(wanted);
    if (freesAtMs === undefined) return void expect(dayAt(nowMs)).toBeLessThan(wanted);
    expect(dayAt(nowMs) - dayAt(freesAtMs)).toBeGreaterThanOrEqual(wanted);
    expect(dayAt(nowMs) - dayAt(freesAtMs - 1)).toBeLessThan(wanted);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
