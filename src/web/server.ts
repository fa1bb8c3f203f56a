import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Connection } from '../client/connection.ts';
import { invalid } from '../money/errors.ts';
import { quoted } from '../money/text.ts';
import { createApp } from './app.ts';
import { Conversation } from './conversation.ts';
import { offerLinks } from './link-socket.ts';
import { Logins } from './logins.ts';
import { Pages } from './pages.ts';
import { Watch } from './watch.ts';

export { askForLink } from './link-socket.ts';
export { linkLifeMinutes } from './logins.ts';

const pollEveryMs = 500;

export function portFromEnv(env = process.env): number {
  const text = env.LEASH_WEB_PORT?.trim() || '4747';
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw invalid('bad-port', `LEASH_WEB_PORT must be a port up to 65535, or 0 for any free one, not ${quoted(text)}.`);
}

/** Serves the console of the wallet in `home`, on loopback, and returns its first link. */
export async function serve({ home, sandbox }: Connection, wantedPort: number) {
  const server = createServer();
  await once(server.listen(wantedPort, '127.0.0.1'), 'listening').catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === 'EADDRINUSE' ? 'is in use' : `cannot be opened (${error.code})`;
    throw invalid('port-unavailable', `Port ${wantedPort} ${cause}. Choose another with LEASH_WEB_PORT.`);
  });
  const { port } = server.address() as AddressInfo;
  const logins = new Logins();
  // After `#`, the token reaches no log, and a link preview cannot use it up.
  const mintLink = (): string => `http://127.0.0.1:${port}/#token=${logins.mintToken()}`;
  const links = await offerLinks(home, mintLink).catch((error: unknown) => {
    server.close();
    throw error;
  });

  // The console is the owner's: an agent's token or a remote keeper in the environment has no part in it.
  const connection = { home, sandbox };
  const pages = new Pages();
  const watch = new Watch(connection, pages);
  const conversation = new Conversation(connection, pages);
  server.on('request', getRequestListener(createApp(port, logins, { connection, pages, watch, conversation }).fetch));
  const timer = setInterval(() => {
    void watch.poll();
    conversation.poll();
  }, pollEveryMs);

  return {
    link: mintLink(),
    async close(): Promise<void> {
      clearInterval(timer);
      links.close();
      server.close().closeAllConnections();
      await conversation.close();
    },
  };
}
