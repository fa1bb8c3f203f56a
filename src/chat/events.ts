import type { Envelope } from '../catalog/envelope.ts';
import type { Payment } from '../catalog/payment.ts';
import type { Failure } from '../money/errors.ts';

/** What a surface shows. `text` and `reasoning` are the model's own, raw: the surface must keep them inert. */
export type Entry =
  | { type: 'user'; text: string }
  | { type: 'text'; text: string }
  | { type: 'reasoning'; text: string }
  /** A tool call, as one inert line. `refusal` is set when it was a read or a preview that failed. */
  | { type: 'tool'; line: string; refusal?: string }
  /** The keeper's word on a payment. A later one with the same `request_id` is its newer state. */
  | { type: 'payment'; request_id: string; envelope: Envelope<Payment> }
  /** The harness speaking: the turn was stopped, a stored request never arrived. */
  | { type: 'notice'; text: string }
  | ({ type: 'error' } & Failure);

/** Live, `text` and `reasoning` come in pieces; in the transcript, neighbouring pieces are joined. */
export type ChatEvent = Entry;

export const errorEvent = ({ error, reason, message }: Failure): ChatEvent => ({
  type: 'error',
  error,
  reason,
  message,
});

/** Every word in a question is the keeper's. */
export type Question =
  | {
      kind: 'approval';
      approval_id: string;
      description: string;
      reasons: string[];
      payment: Payment;
      /** Why the last yes did not count, such as a wrong passphrase. */
      problem?: string;
    }
  | { kind: 'repeat'; description: string; message: string };

/** A yes to an approval needs the owner's passphrase. The engine passes it to the keeper and keeps no copy. */
export type Answer = { yes: false } | { yes: true; passphrase?: string };

/** `signal` fires when no answer is wanted any more: the turn was stopped, or the request ended elsewhere. */
export type Ask = (question: Question, signal: AbortSignal) => Promise<Answer>;

export interface TurnOptions {
  onEvent?(event: ChatEvent): void;
  /** Without it nobody can be asked, so a request that needs approval is ended. */
  ask?: Ask;
  /** Ends the turn. A payment under way is still followed until the keeper has answered. */
  signal?: AbortSignal;
}

export interface TurnResult {
  ended: 'answered' | 'stopped' | 'failed';
  /** The model's last words. */
  text: string;
  /** Set unless it `answered`. */
  failure?: Failure;
}

export type Surface = 'terminal' | 'web';
