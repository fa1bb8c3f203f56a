import { appendFileSync, statSync } from 'node:fs';
import { isLeashError, toFailure } from '../money/errors.ts';

const maxLogBytes = 2 ** 20;
let logPath: string | undefined;

export function logTo(path: string): void {
  logPath = path;
}

/** Notes where an unexpected error came from. Its message is left out, since a library's can hold a secret. */
export function logFault(thrown: unknown): void {
  if (!logPath || isLeashError(thrown)) return;
  const error = thrown instanceof Error ? thrown : undefined;
  const frames =
    error?.stack
      ?.replace(error.message, '')
      .split('\n')
      .filter((line) => /^ {4}at /.test(line)) ?? [];
  try {
    const flag = (statSync(logPath, { throwIfNoEntry: false })?.size ?? 0) > maxLogBytes ? 'w' : 'a';
    const entry = [`${new Date().toISOString()} ${toFailure(thrown).message}`, ...frames, ''].join('\n');
    appendFileSync(logPath, entry, { mode: 0o600, flag });
  } catch {
    // A full disk must not turn a handled fault into a crash.
  }
}
