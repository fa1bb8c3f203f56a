import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'libsql';

/**
 * Takes the lock at `path` and returns its release, or nothing if it is held.
 * It is SQLite's file lock, which the system gives up when the process dies.
 */
export function tryLock(path: string): (() => void) | undefined {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const database = new Database(path);
  try {
    database.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
  } catch (thrown) {
    database.close();
    if ((thrown as { code?: string }).code === 'SQLITE_BUSY') return undefined;
    throw thrown;
  }
  return () => {
    if (!database.open) return;
    database.exec('COMMIT');
    database.close();
  };
}
