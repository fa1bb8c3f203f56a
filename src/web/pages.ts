import type { Login } from './logins.ts';
import type { Push } from './messages.ts';

/** A browser opens six connections to a server; with more streams than this, Freeze could find none free. */
const maxPages = 4;
const maxUnreadPushes = 4096;

export interface Page {
  login: Login;
  send(push: Push): void;
  close(): void;
}

/** The pages that are open now. Each reads one endless reply, a line of JSON for each push. */
export class Pages {
  readonly #open = new Set<Page>();

  get all(): Page[] {
    return [...this.#open];
  }

  send(push: Push): void {
    for (const page of this.#open) page.send(push);
  }

  open(login: Login, greet: (page: Page) => void): ReadableStream<Uint8Array> {
    let page: Page;
    return new ReadableStream({
      start: (stream) => {
        page = {
          login,
          close: () => void (this.#open.delete(page) && stream.close()),
          send: (push) => {
            if ((stream.desiredSize ?? 0) < -maxUnreadPushes) page.close();
            if (this.#open.has(page)) stream.enqueue(Buffer.from(`${JSON.stringify(push)}\n`));
          },
        };
        this.#open.add(page);
        for (const oldest of this.all.slice(0, -maxPages)) {
          oldest.send({ type: 'paused' });
          oldest.close();
        }
        greet(page);
      },
      cancel: () => void this.#open.delete(page),
    });
  }
}
