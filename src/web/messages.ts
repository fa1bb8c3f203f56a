import type { Overview } from '../catalog/owner-results.ts';
import type { Payment } from '../catalog/payment.ts';
import type { Result } from '../catalog/results.ts';
import type { Entry } from '../chat/events.ts';

// What the server and the page say to each other.

export const keyHeader = 'x-leash-key';
export const maxMessageLength = 16_000;

export interface Card {
  id: string;
  request: Payment;
}

export type AccountHoldings = Result<'portfolio'> & { error?: string };

export interface ChatState {
  /** `held` by the terminal; `unavailable` for the cause in `problem`. */
  status: 'ready' | 'working' | 'held' | 'no-model' | 'unavailable';
  model?: string;
  problem?: string;
  /** An approval is answered on its card, and a repeat by this `id`. */
  question?: { kind: 'approval' } | { kind: 'repeat'; id: string; description: string; message: string };
}

export type Push =
  | { type: 'welcome'; sandbox: boolean }
  | { type: 'wallet'; overview: Overview; cards: Card[] }
  | { type: 'unavailable'; locked: boolean; message: string }
  | { type: 'holdings'; accounts: AccountHoldings[] }
  | { type: 'chat'; state: ChatState }
  | { type: 'transcript'; entries: readonly Entry[] }
  /** One more entry, or the next piece of the last one. */
  | { type: 'said'; entry: Entry }
  | { type: 'paused' };
