import {
  createMcpHandler,
  hostHeaderValidationResponse,
  localhostAllowedHostnames,
  originValidationResponse,
} from '@modelcontextprotocol/server';
import type { Envelope } from '../catalog/envelope.ts';
import type { Hello } from '../catalog/results.ts';
import type { Connection } from '../client/connection.ts';
import { greet, offerOf, watchOffer } from './offer.ts';
import { maxMessageBytes, walletServer } from './server.ts';

interface Caller {
  greeting: Envelope<Hello>;
  connection: Connection;
}

const maxSubscriptions = 64;

function refuse(status: number, message: string): Response {
  const headers = status === 401 ? { 'www-authenticate': 'Bearer realm="leash"' } : undefined;
  return Response.json({ jsonrpc: '2.0', id: null, error: { code: -32000, message } }, { status, headers });
}

/** Asks the keeper about the request's token. While it is locked the tools are listed, and each says so. */
async function admit(keeper: Connection, request: Request): Promise<Caller | Response> {
  const token = request.headers.get('authorization')?.match(/^Bearer +(\S+)$/i)?.[1];
  if (!token) return refuse(401, 'Send the token from `leash connect` or `leash agent add` as a bearer token.');
  const connection = { ...keeper, token };
  const greeting = await greet(() => connection);
  // Only a good token is ever rate-limited, and the keeper takes its freeze even then.
  const admitted = greeting.ok || greeting.error === 'vault_error' || greeting.reason === 'rate-limited';
  if (admitted) return { greeting, connection };
  return refuse(greeting.error === 'unauthorized' ? 401 : 503, greeting.message);
}

/** `names` are the hosts that this endpoint answers to, which keeps a web page from reaching it by DNS rebinding. */
export function mcpEndpoint(
  keeper: Connection,
  { names, secure }: { names: string[]; secure: boolean },
): (request: Request) => Promise<Response> {
  const hosts = [...localhostAllowedHostnames(), ...names.map((name) => name.toLowerCase())];
  const handler = createMcpHandler(
    ({ authInfo, era }) => {
      const caller = authInfo?.extra?.caller;
      const { greeting, connection } = caller as Caller;
      return walletServer({
        findKeeper: () => connection,
        offer: async () => offerOf(greeting),
        // Older clients are served without a session, so there is no stream to announce on.
        announcesChanges: era === 'modern',
      });
    },
    { maxRequestBodySize: maxMessageBytes, maxSubscriptions },
  );

  return async (request) => {
    // Under TLS the certificate already binds the name.
    const foreign =
      (secure ? undefined : hostHeaderValidationResponse(request, hosts)) ?? originValidationResponse(request, hosts);
    if (foreign) return foreign;
    if (new URL(request.url).pathname !== '/mcp') return refuse(404, 'MCP is served at /mcp.');
    const caller = await admit(keeper, request);
    if (caller instanceof Response) return caller;
    const authInfo = { token: '', clientId: '', scopes: [], extra: { caller } };
    const response = await handler.fetch(request, { authInfo });
    const subscribed = request.headers.get('mcp-method') === 'subscriptions/listen';
    if (subscribed && response.headers.get('content-type') === 'text/event-stream' && !request.signal.aborted) {
      const stop = watchOffer(
        () => caller.connection,
        offerOf(caller.greeting),
        () => handler.notify.toolsChanged(),
      );
      request.signal.addEventListener('abort', stop);
    }
    return response;
  };
}
