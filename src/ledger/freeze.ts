import type { Batch } from './batch.ts';

export interface Freeze {
  /** `tamper` when the keeper froze itself; it also stops `aave protect`. */
  cause: 'request' | 'tamper';
  by: string;
  reason: string;
  at: string;
}

export function freezeIn(batch: Batch, freeze: Freeze): void {
  batch.set('wallet', 'frozen', freeze);
  batch.log('frozen', { agent: freeze.cause === 'request' ? freeze.by : '' }, freeze);
}

export function tampered(reason: string): Freeze {
  return { cause: 'tamper', by: 'keeper', reason, at: new Date().toISOString() };
}
