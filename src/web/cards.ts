import { randomUUID } from 'node:crypto';
import type { Payment } from '../catalog/payment.ts';
import { LeashError } from '../money/errors.ts';
import type { Card } from './messages.ts';

interface Shown {
  id: string;
  approvalId: string;
  answering: boolean;
}

const termsOf = (payment: Payment): string => JSON.stringify([payment.approval_id, payment.description]);

/** The waiting requests that one browser was shown. A card's id stands for exactly those terms, and works once. */
export class Cards {
  #byTerms = new Map<string, Shown>();

  show(waiting: Payment[]): Card[] {
    const before = this.#byTerms;
    this.#byTerms = new Map();
    return waiting.map((request) => {
      const fresh = { id: randomUUID(), approvalId: request.approval_id ?? '', answering: false };
      const shown = before.get(termsOf(request)) ?? fresh;
      this.#byTerms.set(termsOf(request), shown);
      return { id: shown.id, request };
    });
  }

  /** Spends the id whatever comes of it; a request that still waits afterwards is shown on a new card. */
  async answer<T>(id: string, send: (approvalId: string) => Promise<T>): Promise<T> {
    const [terms, shown] = [...this.#byTerms].find(([, card]) => card.id === id) ?? [];
    if (!terms || !shown || shown.answering) {
      throw new LeashError('not_found', 'stale-card', 'That request was already answered, or its terms have changed.');
    }
    shown.answering = true;
    try {
      return await send(shown.approvalId);
    } finally {
      this.#byTerms.delete(terms);
    }
  }
}
