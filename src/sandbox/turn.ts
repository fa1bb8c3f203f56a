import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LeashError } from '../money/errors.ts';

const waitMs = 60_000;

function holderIsGone(link: string): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return !process.kill(Number(readlinkSync(link)), 0);
  } catch (thrown) {
    return (thrown as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** One `up` or `down` at a time, or two at once would each start a chain. A link is made whole or not at all. */
export async function inTurn<T>(home: string, work: () => Promise<T>): Promise<T> {
  const link = `${home}.busy`;
  mkdirSync(dirname(home), { recursive: true, mode: 0o700 });
  for (const deadline = Date.now() + waitMs; ; await sleep(25)) {
    try {
      symlinkSync(`${process.pid}`, link);
      break;
    } catch (thrown) {
      if ((thrown as NodeJS.ErrnoException).code !== 'EEXIST') throw thrown;
    }
    if (holderIsGone(link)) rmSync(link, { force: true });
    if (Date.now() > deadline) {
      throw new LeashError(
        'aborted',
        'sandbox-busy',
        `Another sandbox command is running. If none is, remove ${link}.`,
      );
    }
  }
  return work().finally(() => rmSync(link, { force: true }));
}
