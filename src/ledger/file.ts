import { closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { LeashError } from '../money/errors.ts';
import { type Loaded, load } from './load.ts';
import { connect } from './schema.ts';
import type { Seal } from './seal.ts';
import { Tables } from './tables.ts';

const parts = ['', '-wal', '-shm'];

/** Changes when the ledger or its write-ahead log is removed or replaced. */
export function identityOf(path: string): string {
  return parts.map((part) => statSync(path + part, { throwIfNoEntry: false })?.ino).join();
}

/** Keeps a ledger that cannot be used, for whoever looks into why. */
function setAside(path: string): void {
  const aside = `${path}.broken-${Date.now()}`;
  for (const part of parts) if (existsSync(path + part)) renameSync(path + part, aside + part);
}

export function createFile(path: string, seal: Seal): { tables: Tables; loaded: Loaded } {
  setAside(path);
  // SQLite gives its other files the mode of this one.
  closeSync(openSync(path, 'wx', 0o600));
  const tables = new Tables(connect(path));
  return { tables, loaded: load(tables, seal) };
}

/** A ledger that is missing or is no database starts again empty, and says so in `damage`. */
export function openFile(path: string, seal: Seal): { tables: Tables; loaded: Loaded } {
  let damage = 'it is missing';
  try {
    if (existsSync(path)) {
      const tables = new Tables(connect(path));
      return { tables, loaded: load(tables, seal) };
    }
  } catch (thrown) {
    if (thrown instanceof LeashError) throw thrown;
    const { code = '', message } = thrown as NodeJS.ErrnoException;
    if (!/NOTADB|CORRUPT|not a database|malformed|no such (table|column|index)|already exists/.test(code + message)) {
      throw new LeashError(
        'vault_error',
        'ledger-unreadable',
        `${path} cannot be opened (${code}). Check the disk and the file's permissions.`,
      );
    }
    damage = 'it cannot be read, and was set aside';
  }
  const created = createFile(path, seal);
  created.loaded.damage = damage;
  return created;
}

/** An open connection can still read a file that was deleted under it, so nothing need be lost. */
export function putBack(path: string, from: Tables): Tables {
  const copy = `${path}.copy`;
  rmSync(copy, { force: true });
  closeSync(openSync(copy, 'wx', 0o600));
  from.run('VACUUM INTO ?', [copy]);
  sync(copy);
  setAside(path);
  renameSync(copy, path);
  sync(dirname(path));
  return new Tables(connect(path));
}

function sync(path: string): void {
  const file = openSync(path, 'r');
  fsyncSync(file);
  closeSync(file);
}
