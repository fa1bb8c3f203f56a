import type { Envelope } from '../catalog/envelope.ts';
import type { Payment } from '../catalog/payment.ts';
import type { Connection } from '../client/connection.ts';
import type { Conversation } from './conversation.ts';
import type { Ask, ChatEvent } from './events.ts';
import type { AdmittedCall, ToolCall } from './floor.ts';

/** How a run names its payments. A task's version also stops the payments of its earlier runs. */
export interface Requests {
  mintId(): Promise<string>;
  /** An answer to give in place of making this payment. */
  instead?(call: AdmittedCall): Promise<Envelope<Payment> | undefined>;
  /** Told every write's last answer, previews too. */
  saw?(call: ToolCall, envelope: Envelope<Payment>): void;
}

/** What the parts of one turn share. */
export interface Turn {
  keeper: Connection;
  conversation: Conversation;
  requests: Requests;
  /** The payments of this turn that needed the person's yes and did not get it. */
  declined: Payment[];
  ask?: Ask;
  signal: AbortSignal;
  /** Shows an event and adds it to the transcript. */
  emit(event: ChatEvent): void;
  /** Returns once the conversation is on disk. */
  save(): void;
}
