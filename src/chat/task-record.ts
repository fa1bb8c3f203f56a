import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Connection } from '../client/connection.ts';
import { LeashError } from '../money/errors.ts';
import { tryLock } from './lock.ts';
import { readStored, writeStored } from './stored.ts';

interface Stored {
  text_sha256: string;
  /** Set once a run has ended well. */
  answer?: string;
}

export interface TaskRecord {
  answer?: string;
  finish(answer: string): void;
  release(): void;
}

const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

/** Takes a task's id for this process, and for this text only. */
export function claimTask({ home }: Connection, taskId: string, text: string): TaskRecord {
  // Hashed, because macOS file names ignore case.
  const path = join(home, 'chat', 'tasks', sha256(taskId).slice(0, 32));
  const file = `${path}.json`;
  const release = tryLock(`${path}.lock`);
  if (!release) throw new LeashError('aborted', 'task-running', `Task ${taskId} is running in another process.`);
  try {
    const text_sha256 = sha256(text.trim());
    const stored = readStored<Stored>(
      file,
      (value) => typeof value.text_sha256 === 'string',
      'Move it away, then run the task again.',
    );
    if (!stored) writeStored(file, { text_sha256 });
    else if (stored.text_sha256 !== text_sha256) {
      const message = `The id ${taskId} belongs to a task with other words. Use a new id for a new job.`;
      throw new LeashError('idempotency_mismatch', 'task-text-differs', message);
    }
    return {
      answer: stored?.answer,
      finish: (answer) => writeStored(file, { text_sha256, answer }),
      release,
    };
  } catch (thrown) {
    release();
    throw thrown;
  }
}
