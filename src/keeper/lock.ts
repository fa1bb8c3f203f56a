import { statSync } from 'node:fs';
import Database from 'libsql';
import { LeashError } from '../money/errors.ts';

/** Held for as long as the process lives. */
let held: Database.Database | undefined;

/**
 * Makes this the home's only keeper. SQLite's lock is the system's, so a crash releases it. If the file is removed
 * another keeper could start, so `onLost` is called.
 */
export function takeLock(path: string, onLost: () => void): void {
  held = new Database(path);
  try {
    // The wait is for a keeper that has just been told to stop.
    held.exec('PRAGMA busy_timeout = 1500; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
  } catch {
    throw new LeashError(
      'vault_error',
      'already-unlocked',
      'This wallet is already unlocked. `leash lock` stops its keeper.',
    );
  }
  const { ino } = statSync(path);
  setInterval(() => {
    if (statSync(path, { throwIfNoEntry: false })?.ino !== ino) onLost();
  }, 250);
}
