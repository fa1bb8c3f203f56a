import type { ModelMessage } from 'ai';
import type { OperationName, Status } from '../catalog/operations.ts';
import type { Entry } from './events.ts';
import { readStored, writeStored } from './stored.ts';

/** A request id that was stored before its call, and whose end has not been seen yet. */
export interface OpenRequest {
  id: string;
  operation: OperationName;
  /** The last status that was shown; absent until the keeper has answered. */
  shown?: Status;
}

export interface Conversation {
  /** What the model sees. As saved, every tool call has a result. */
  messages: ModelMessage[];
  /** What the person sees. */
  transcript: Entry[];
  open: OpenRequest[];
  /** What the keeper said between turns, which the model is told with the next message. */
  news: string[];
  /** The model that wrote `messages`. */
  model?: string;
}

const maxEntries = 400;

export function loadConversation(path: string): Conversation {
  const stored = readStored<Conversation>(
    path,
    ({ messages, transcript, open, news }) => [messages, transcript, open, news].every(Array.isArray),
    'Check recent payments with `leash ledger --all`, then move the file away to start afresh.',
  );
  return stored ?? { messages: [], transcript: [], open: [], news: [] };
}

export function saveConversation(path: string, conversation: Conversation): void {
  conversation.transcript = conversation.transcript.slice(-maxEntries);
  writeStored(path, conversation);
}

export function addEntry({ transcript }: Conversation, entry: Entry): void {
  const last = transcript.at(-1);
  if ((entry.type === 'text' || entry.type === 'reasoning') && last?.type === entry.type) last.text += entry.text;
  else transcript.push({ ...entry });
}
