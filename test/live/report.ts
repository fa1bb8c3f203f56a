import { paint } from '../../src/cli/show/style.ts';
import { toFailure } from '../../src/money/errors.ts';

/** `warn` is something that the wallet works without. */
export interface Verdict {
  status: 'ok' | 'warn' | 'FAIL';
  detail: string;
}
export type Check = [name: string, run: () => Promise<Verdict>];

export const ok = (detail: string): Verdict => ({ status: 'ok', detail });
export const warn = (detail: string): Verdict => ({ status: 'warn', detail });
export const fail = (detail: string): Verdict => ({ status: 'FAIL', detail });

const colours = { ok: 'green', warn: 'yellow', FAIL: 'red' } as const;

export class Report {
  readonly counts = { ok: 0, warn: 0, FAIL: 0 };

  /** One after another, to stay within a free endpoint's rate. A check that cannot be made has failed. */
  async run(checks: Check[]): Promise<void> {
    for (const [name, run] of checks) {
      const { status, detail } = await run().catch((thrown) => fail(toFailure(thrown).message));
      this.counts[status]++;
      console.log(`${paint(colours[status], status.padEnd(4))}  ${name.padEnd(26)}  ${detail}`);
    }
  }

  get passed(): boolean {
    return this.counts.FAIL === 0;
  }
}
