// The core of the fault proxy: forwarding and the log. Tests use proxy.ts.
import { once } from 'node:events';
import { Agent, createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Answer, type Call, createHooks, type Exchange, type Json, type Reply } from './proxy-hooks.ts';

/** The longest run of exchanges in which each began after the one before it had ended. */
function countSequential(exchanges: Exchange[]): number {
  const endOf = (exchange: Exchange) => exchange.endedAtMs ?? Number.MAX_VALUE;
  let count = 0;
  let freeAtMs = 0;
  for (const exchange of exchanges.toSorted((a, b) => endOf(a) - endOf(b))) {
    if (exchange.startedAtMs < freeAtMs) continue;
    count += 1;
    freeAtMs = endOf(exchange);
  }
  return count;
}

function createUpstream(url: string) {
  const agent = new Agent({ keepAlive: true });
  const post = (body: Json): Promise<Json> =>
    new Promise((resolve, reject) => {
      request(url, { method: 'POST', agent, headers: { 'content-type': 'application/json' } })
        .on('response', (response) => resolve(json(response)))
        .on('error', reject)
        .end(JSON.stringify(body));
    });
  const ask = (call: Call): Promise<Answer> => post({ id: 1, ...call, jsonrpc: '2.0' });
  return { post, ask, close: () => agent.destroy() };
}

export type ProxyServer = Awaited<ReturnType<typeof startProxyServer>>;

export async function startProxyServer(upstreamUrl: string, { delayMs = 0 } = {}) {
  const upstream = createUpstream(upstreamUrl);
  const exchangeHooks = createHooks<Exchange, Reply>((exchange) => exchange.calls);
  const callHooks = createHooks<Call, Answer>((call) => [call]);
  const exchanges: Exchange[] = [];
  const calls: (Call & { exchange: Exchange })[] = [];

  async function forward({ calls, isBatch }: Exchange): Promise<Reply> {
    if (callHooks.isEmpty()) return { status: 200, body: await upstream.post(isBatch ? calls : calls[0]) };
    const answers = await Promise.all(
      calls.map(async (call) => ({ ...(await callHooks.run(call, upstream.ask)), jsonrpc: '2.0', id: call.id })),
    );
    return { status: 200, body: isBatch ? answers : answers[0] };
  }

  const server = createServer({ keepAliveTimeout: 120_000 }, async (incoming, outgoing) => {
    const startedAtMs = performance.now();
    const body: Json = await json(incoming).catch(() => undefined);
    if (!body) return void outgoing.writeHead(400).end('Not JSON');
    const exchange: Exchange = {
      path: incoming.url ?? '/',
      headers: incoming.headers,
      calls: [body].flat().map((call) => ({ params: [], ...call })),
      isBatch: Array.isArray(body),
      startedAtMs,
    };
    exchanges.push(exchange);
    calls.push(...exchange.calls.map((call) => ({ ...call, exchange })));
    outgoing.once('close', () => (exchange.endedAtMs ??= performance.now()));

    if (delayMs > 0) await sleep(delayMs);
    const reply = await exchangeHooks
      .run(exchange, forward)
      .catch((error): Reply => ({ status: 502, body: `The proxy failed: ${error}` }));
    exchange.reply = reply;
    if (reply === 'hang') return;
    exchange.endedAtMs ??= performance.now();
    if (reply === 'drop') return void outgoing.destroy();
    outgoing.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    outgoing.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    /** Any path and query may follow it. */
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** What arrived since `reset()`, oldest first. */
    exchanges,
    calls,
    /** Sequential round trips since `reset()`. Set a delay, or parallel exchanges may be too quick to overlap. */
    roundTrips: (only: (exchange: Exchange) => boolean = () => true) => countSequential(exchanges.filter(only)),
    /** Empties the log. Hooks stay. */
    reset() {
      exchanges.length = 0;
      calls.length = 0;
    },
    setDelay(ms: number) {
      delayMs = ms;
    },
    /** Each gives a function that removes the hook. */
    onExchange: exchangeHooks.add,
    onCall: callHooks.add,
    /** Removes every hook and fault. */
    clear() {
      exchangeHooks.clear();
      callHooks.clear();
    },
    /** A result straight from the upstream node, past the log and the hooks. */
    upstream: async (method: string, ...params: Json[]) => (await upstream.ask({ method, params })).result,
    async stop() {
      server.close().closeAllConnections();
      upstream.close();
    },
  };
}
