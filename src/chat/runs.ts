import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Connection } from '../client/connection.ts';
import { loadConversation } from './conversation.ts';
import { randomIds, type Thread, turnOn } from './engine.ts';
import type { TurnOptions } from './events.ts';
import { tryLock } from './lock.ts';
import { settle } from './payments.ts';

// A one-shot run has a conversation of its own, so it works while a terminal holds the main one. Its file
// outlives it only when it died, or lost the keeper, with a request open.

const folderOf = ({ home }: Connection): string => join(home, 'chat', 'runs');

/** Gives `work` the run's thread, under its lock. Returns nothing if another process has it. */
export async function inRun<T>(
  wallet: Connection,
  name: string,
  work: (thread: Thread) => Promise<T>,
): Promise<T | undefined> {
  const file = join(folderOf(wallet), `${name}.json`);
  const lock = join(folderOf(wallet), `${name}.lock`);
  const release = tryLock(lock);
  if (!release) return undefined;
  try {
    const conversation = loadConversation(file);
    const result = await work({ wallet, file, conversation, requests: randomIds });
    if (conversation.open.every(({ shown }) => shown === 'pending')) {
      rmSync(file, { force: true });
      rmSync(lock, { force: true });
    }
    return result;
  } finally {
    release();
  }
}

/** Settles what dead runs left open. Above all, that ends any request of theirs that still waits for approval. */
export async function settleDeadRuns(wallet: Connection, own: string, { onEvent }: TurnOptions): Promise<void> {
  const names = readdirSync(folderOf(wallet)).flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? []);
  for (const name of names.filter((other) => other !== own)) {
    await inRun(wallet, name, (thread) => {
      if (thread.conversation.open.length > 0)
        onEvent?.({ type: 'notice', text: 'From an earlier run that was cut short:' });
      return settle(turnOn(thread, { onEvent }));
    });
  }
}
