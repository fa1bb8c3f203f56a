import { randomUUID } from 'node:crypto';
import { closeSync, fsyncSync, linkSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/**
 * Writes a private file so that a crash leaves the old or the new one whole.
 * With `keepExisting` it throws EEXIST rather than replace a file, also when two writers race.
 */
export function writeDurably(path: string, content: string, options: { keepExisting?: boolean } = {}): void {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    writeFileSync(draft, content, { mode: 0o600, flag: 'wx', flush: true });
    (options.keepExisting ? linkSync : renameSync)(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
  const folder = openSync(dirname(path), 'r');
  fsyncSync(folder);
  closeSync(folder);
}
