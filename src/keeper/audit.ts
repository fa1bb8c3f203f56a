import type { Subject } from '../ledger/batch.ts';
import type { Keeper } from './keeper.ts';
import { logFault } from './log.ts';
import { Rate } from './rate.ts';

/** Records something that the owner did. Give it no secret. */
export function recordOwnerAction(keeper: Keeper, action: string, data: object = {}, subject: Subject = {}): void {
  keeper.ledger.commit((batch) => batch.log(`owner.${action}`, { agent: 'owner', ...subject }, data));
}

const notes = new Rate(500, 0.1);
const floods = new Map<string, number>();
const floodEntryEveryMs = 10_000;

function write(keeper: Keeper, type: string, subject: Subject, data: object): void {
  try {
    keeper.ledger.commit((batch) => batch.log(type, subject, data));
  } catch (thrown) {
    logFault(thrown);
  }
}

/**
 * Records something that anyone can cause at will and that moves no money, such as a replay. A flood is counted
 * in one entry, so that it cannot fill the disk, and a failed write does not change the caller's answer.
 */
export function note(keeper: Keeper, type: string, subject: Subject, data: object = {}): void {
  const key = `${type} ${subject.agent}`;
  if (notes.take(key)) {
    write(keeper, type, subject, data);
    return;
  }
  if (!floods.has(key)) {
    setTimeout(() => {
      write(keeper, type, { agent: subject.agent }, { count: floods.get(key) });
      floods.delete(key);
    }, floodEntryEveryMs);
  }
  floods.set(key, (floods.get(key) ?? 0) + 1);
}
