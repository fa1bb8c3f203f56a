import type { Envelope } from '../catalog/envelope.ts';
import type { Overview } from '../catalog/owner-results.ts';
import { call } from '../client/agent.ts';
import type { Connection } from '../client/connection.ts';
import { ownerCall } from '../client/owner.ts';
import type { AccountHoldings } from './messages.ts';
import type { Page, Pages } from './pages.ts';

// Balances cost RPC calls: they are read soon after the wallet does something, and now and then for deposits.
const holdingsAfterChangeMs = 2000;
const holdingsWhenIdleMs = 30_000;

/** Keeps the open pages up to date with the keeper. */
export class Watch {
  readonly #walletSent = new WeakMap<Page, string>();
  #polling = false;
  #holdings?: AccountHoldings[];
  #holdingsRead = { revision: -1, atMs: 0 };

  constructor(
    private readonly connection: Connection,
    private readonly pages: Pages,
  ) {}

  greet(page: Page): void {
    if (this.#holdings) page.send({ type: 'holdings', accounts: this.#holdings });
    void this.poll();
  }

  async poll(): Promise<void> {
    if (this.pages.all.length === 0) this.#forgetHoldings();
    if (this.#polling || this.pages.all.length === 0) return;
    this.#polling = true;
    const reply = await ownerCall(this.connection, 'overview', {});
    this.#polling = false;
    for (const page of this.pages.all) this.#sendWallet(page, reply);
    if (reply.ok) await this.#readHoldings(reply.data);
    else this.#forgetHoldings();
  }

  /** Balances that nobody kept fresh are not shown to the next page. */
  #forgetHoldings(): void {
    this.#holdings = undefined;
    this.#holdingsRead.revision = -1;
  }

  #sendWallet(page: Page, reply: Envelope<Overview>): void {
    const push = reply.ok
      ? ({ type: 'wallet', overview: reply.data, cards: page.login.cards.show(reply.data.waiting) } as const)
      : ({ type: 'unavailable', locked: reply.error === 'vault_error', message: reply.message } as const);
    const text = JSON.stringify(push);
    if (this.#walletSent.get(page) !== text) page.send(push);
    this.#walletSent.set(page, text);
  }

  async #readHoldings({ revision, accounts }: Overview): Promise<void> {
    const gapMs = revision === this.#holdingsRead.revision ? holdingsWhenIdleMs : holdingsAfterChangeMs;
    if (Date.now() - this.#holdingsRead.atMs < gapMs) return;
    // No other read starts until this one has ended.
    this.#holdingsRead = { revision, atMs: Number.POSITIVE_INFINITY };
    const holdings: AccountHoldings[] = [];
    for (const { name, address } of accounts) {
      const reply = await call(this.connection, 'portfolio', { account: name });
      holdings.push(
        reply.ok ? reply.data : { account: name, address, chains: [], total_usd: null, error: reply.message },
      );
    }
    this.#holdingsRead.atMs = Date.now();
    this.#holdings = holdings;
    this.pages.send({ type: 'holdings', accounts: holdings });
  }
}
