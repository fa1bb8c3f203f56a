import { mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { invalid } from '../money/errors.ts';
import { writeDurably } from '../money/files.ts';

const version = 1;

export function readIfThere(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (thrown) {
    if ((thrown as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw thrown;
  }
}

export function writePrivately(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeDurably(path, text);
}

/** Reads one of the agent's files. A damaged or newer one is an error, never an empty one. */
export function readStored<T>(path: string, isWhole: (value: Partial<T>) => boolean, remedy: string): T | undefined {
  const text = readIfThere(path);
  if (text === undefined) return undefined;
  let value: (Partial<T> & { version?: unknown }) | null = null;
  try {
    value = JSON.parse(text.replace(/^\ufeff/, ''));
  } catch {
    // Reported below, with the file's name.
  }
  if (typeof value?.version === 'number' && value.version > version) {
    throw invalid('file-too-new', `${path} was written by a newer Leash. Upgrade to read it.`);
  }
  if (value?.version !== version || !isWhole(value)) throw invalid('file-damaged', `${path} is damaged. ${remedy}`);
  return value as T;
}

export function writeStored(path: string, value: object): void {
  writePrivately(path, JSON.stringify({ ...value, version }));
}
