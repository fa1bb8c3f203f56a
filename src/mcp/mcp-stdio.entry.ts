import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { greet, offerOf, watchOffer } from './offer.ts';
import { maxMessageBytes, walletServer } from './server.ts';
import type { FindKeeper } from './tools.ts';

/** Serves one client, of either protocol generation, until it closes stdin. */
export function serveOnStdio(findKeeper: FindKeeper): void {
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: maxMessageBytes * 16 });
  serveStdio(
    () => {
      let stopWatching = (): void => {};
      const server = walletServer({
        findKeeper,
        announcesChanges: true,
        async offer() {
          const listed = offerOf(await greet(findKeeper));
          stopWatching();
          stopWatching = watchOffer(findKeeper, listed, () => void server.sendToolListChanged().catch(() => {}));
          return listed;
        },
      });
      return server;
    },
    { transport },
  );
  // A call in flight is the keeper's to finish; nobody is left to read its answer.
  process.stdin.once('close', () => process.exit());
}
