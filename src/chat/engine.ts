import { randomBytes } from 'node:crypto';
import type { Hello } from '../catalog/results.ts';
import { hello } from '../client/agent.ts';
import type { Connection } from '../client/connection.ts';
import { type Failure, LeashError, raise, toFailure } from '../money/errors.ts';
import { addEntry, type Conversation, saveConversation } from './conversation.ts';
import type { TurnOptions, TurnResult } from './events.ts';
import { converse } from './loop.ts';
import { loadModel } from './model/settings.ts';
import { agentConnection, notPaired } from './pairing.ts';
import { settle } from './payments.ts';
import { checkForOwnKeys, checkMessage } from './secrets.ts';
import type { Requests, Turn } from './turn.ts';

/** A conversation and where it is kept. The caller holds its lock. */
export interface Thread {
  wallet: Connection;
  file: string;
  conversation: Conversation;
  requests: Requests;
}

export const randomIds: Requests = { mintId: async () => `chat-${randomBytes(8).toString('hex')}` };

const stopped: Failure = { error: 'aborted', reason: 'interrupted', message: 'Stopped.' };

/** Throws unless the keeper runs and knows the agent's token. */
export async function greet(wallet: Connection): Promise<Hello> {
  const reply = await hello(agentConnection(wallet));
  if (!reply.ok) return raise(reply.error === 'unauthorized' ? notPaired() : reply);
  if (reply.data.operations.includes('payment_status')) return reply.data;
  const message =
    'The agent must be able to follow its payments. Add `payment` to agents.leash.operations in the policy.';
  throw new LeashError('policy_block', 'operation-not-enabled', message);
}

export function turnOn({ wallet, file, conversation, requests }: Thread, options: TurnOptions): Turn {
  return {
    keeper: agentConnection(wallet),
    conversation,
    requests,
    declined: [],
    ask: options.ask,
    signal: options.signal ?? new AbortController().signal,
    emit(event) {
      addEntry(conversation, event);
      options.onEvent?.(event);
    },
    save: () => saveConversation(file, conversation),
  };
}

/** Settles what is open, then answers `text`. Whatever goes wrong becomes an event and a result. */
export async function runTurn(thread: Thread, text: string, options: TurnOptions): Promise<TurnResult> {
  let turn: Turn | undefined;
  try {
    turn = turnOn(thread, options);
    const model = await loadModel(thread.wallet);
    checkMessage(text, [model.key, turn.keeper.token]);
    const keeper = await greet(thread.wallet);
    await checkForOwnKeys(thread.wallet, text);
    await settle(turn);
    turn.emit({ type: 'user', text });
    return { ended: 'answered', text: await converse(turn, model, keeper, text) };
  } catch (thrown) {
    const emit = turn?.emit ?? options.onEvent;
    if (options.signal?.aborted) {
      emit?.({ type: 'notice', text: stopped.message });
      return { ended: 'stopped', text: '', failure: stopped };
    }
    const failure = toFailure(thrown);
    emit?.({ type: 'error', ...failure });
    return { ended: 'failed', text: '', failure };
  } finally {
    turn?.save();
  }
}
