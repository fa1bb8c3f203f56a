import { join } from 'node:path';
import type { Connection } from '../client/connection.ts';
import { invalid } from '../money/errors.ts';
import { loadConversation, saveConversation } from './conversation.ts';
import { greet, randomIds, runTurn, type Thread, turnOn } from './engine.ts';
import type { Entry, Surface, TurnOptions, TurnResult } from './events.ts';
import { tryLock } from './lock.ts';
import { modelLabel, requireSettings } from './model/settings.ts';
import { settle } from './payments.ts';
import { readIfThere, writePrivately } from './stored.ts';

// All that a surface needs of the wallet's own agent.

export type { Answer, Ask, ChatEvent, Entry, Question, Surface, TurnOptions, TurnResult } from './events.ts';
export { pairAgent } from './pairing.ts';

export interface Session {
  /** Such as `deepseek-flash (DeepSeek)`. */
  readonly model: string;
  /** The conversation so far, oldest first, with the turn under way. */
  transcript(): readonly Entry[];
  /** Reports payments that a crash or a slow chain left open. Call it on opening; `send` does so too. */
  settle(options?: TurnOptions): Promise<void>;
  /** One turn. Its failures are `error` events; it throws only `chat-busy` and `chat-closed`. */
  send(text: string, options?: TurnOptions): Promise<TurnResult>;
  /** Starts afresh. Payments that are still open stay tracked. */
  reset(): void;
  /** Stops any turn, waits for its payment to be answered, and lets another surface have the conversation. */
  close(): Promise<void>;
}

function takeConversation(folder: string, surface: Surface): () => void {
  const release = tryLock(join(folder, 'lock'));
  if (release) {
    writePrivately(join(folder, 'holder'), surface);
    return release;
  }
  const holder = readIfThere(join(folder, 'holder')) === 'web' ? 'web' : 'terminal';
  const advice =
    holder === 'web' ? 'the web page. Close that page, or stop `leash web`' : 'a terminal. Leave the chat there';
  throw invalid('chat-held', `The conversation is held by ${advice}, to continue it here.`, { holder });
}

function sessionOn(thread: Thread, release: () => void): Session {
  const { conversation } = thread;
  const closing = new AbortController();
  let running: Promise<unknown> | undefined;

  function checkIdle(): void {
    if (closing.signal.aborted) throw invalid('chat-closed', 'This conversation was closed.');
    if (running) throw invalid('chat-busy', 'The agent is still working on the last message.');
  }

  async function alone<T>(options: TurnOptions, work: (options: TurnOptions) => Promise<T>): Promise<T> {
    checkIdle();
    const signal = AbortSignal.any([closing.signal, ...(options.signal ? [options.signal] : [])]);
    const result = work({ ...options, signal });
    running = result;
    try {
      return await result;
    } finally {
      running = undefined;
    }
  }

  return {
    get model() {
      return modelLabel(requireSettings(thread.wallet));
    },
    transcript: () => conversation.transcript,
    settle: (options = {}) => alone(options, (given) => settle(turnOn(thread, given))),
    send: (text, options = {}) => alone(options, (given) => runTurn(thread, text, given)),
    reset() {
      checkIdle();
      Object.assign(conversation, { messages: [], transcript: [], news: [] });
      saveConversation(thread.file, conversation);
    },
    async close() {
      closing.abort();
      await running?.catch(() => undefined);
      release();
    },
  };
}

/**
 * Opens the wallet's one conversation. It throws a LeashError whose `reason` is `no-model`, `not-paired`,
 * `wallet-locked`, or `chat-held` (with `data.holder`: `terminal` or `web`).
 */
export async function openSession(wallet: Connection, surface: Surface): Promise<Session> {
  requireSettings(wallet);
  await greet(wallet);
  const folder = join(wallet.home, 'chat');
  const release = takeConversation(folder, surface);
  try {
    const file = join(folder, 'conversation.json');
    return sessionOn({ wallet, file, conversation: loadConversation(file), requests: randomIds }, release);
  } catch (thrown) {
    release();
    throw thrown;
  }
}
