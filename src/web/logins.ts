import { createHash, randomBytes } from 'node:crypto';
import { Cards } from './cards.ts';

export const linkLifeMinutes = 15;
const maxLinks = 16;
const maxLogins = 16;

export interface Login {
  cards: Cards;
}

const newSecret = (): string => randomBytes(32).toString('base64url');

/** Secrets are looked up by their hash, so that a look-up's timing says nothing about them. */
const digest = (...secrets: string[]): string => createHash('sha256').update(JSON.stringify(secrets)).digest('hex');

function keepNewest(entries: Map<string, unknown>, count: number): void {
  for (const name of [...entries.keys()].slice(0, -count)) entries.delete(name);
}

/**
 * One-time links, and the browsers that used one. A browser sends its cookies to every port of 127.0.0.1, so a
 * login has a second half, the key, which the page keeps in storage that only its own port can read.
 */
export class Logins {
  readonly #linkExpiriesMs = new Map<string, number>();
  readonly #logins = new Map<string, Login>();

  mintToken(): string {
    const token = newSecret();
    this.#linkExpiriesMs.set(digest(token), Date.now() + linkLifeMinutes * 60_000);
    keepNewest(this.#linkExpiriesMs, maxLinks);
    return token;
  }

  redeem(token: string): { cookie: string; key: string } | undefined {
    const expiryMs = this.#linkExpiriesMs.get(digest(token)) ?? 0;
    this.#linkExpiriesMs.delete(digest(token));
    if (expiryMs < Date.now()) return undefined;
    const [cookie, key] = [newSecret(), newSecret()];
    this.#logins.set(digest(cookie, key), { cards: new Cards() });
    keepNewest(this.#logins, maxLogins);
    return { cookie, key };
  }

  find(cookie = '', key = ''): Login | undefined {
    return this.#logins.get(digest(cookie, key));
  }
}
