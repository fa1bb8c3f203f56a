// A JSON-RPC proxy that misbehaves as real endpoints do. Each fault gives a function that ends it.

import type { Reply, Scope } from './proxy-hooks.ts';
import { lagReads, limitLogRange } from './proxy-reads.ts';
import { actLikeGeth, addL1Fee, SENDS, stillPending, swallowSends } from './proxy-sends.ts';
import { startProxyServer } from './proxy-server.ts';

export type { Answer, Call, Exchange, Reply, Scope } from './proxy-hooks.ts';
export { SENDS };
export type FaultProxy = Awaited<ReturnType<typeof startProxy>>;

/** With `forward`, the node gets the request although the caller never learns its answer. */
type Failure = Scope & { forward?: boolean };

export async function startProxy(upstreamUrl: string, options: { delayMs?: number } = {}) {
  const proxy = await startProxyServer(upstreamUrl, options);
  const fail = (reply: Reply, { forward, ...scope }: Failure) =>
    proxy.onExchange(async (_exchange, next) => {
      if (forward) await next();
      return reply;
    }, scope);

  return {
    ...proxy,

    /** Forwards, then cuts the connection. */
    dropReply: (failure: Failure = {}) => fail('drop', { forward: true, ...failure }),

    hang: (failure: Failure = {}) => fail('hang', failure),

    httpStatus: (
      status: number,
      {
        body = `HTTP ${status}`,
        headers,
        ...failure
      }: Failure & { body?: unknown; headers?: Record<string, string> } = {},
    ) => fail({ status, body, headers }, failure),

    /** Answers single calls with a JSON-RPC error; the rest of their batch goes through. */
    rpcError: (error: { code: number; message: string }, scope: Scope = {}) => proxy.onCall(() => ({ error }), scope),

    missingMethods: (...methods: string[]) =>
      proxy.onCall(
        ({ method }) => ({ error: { code: -32601, message: `the method ${method} does not exist/is not available` } }),
        { methods },
      ),

    wrongChainId: (chainId = 1) =>
      proxy.onCall(
        ({ method }) => ({ result: method === 'net_version' ? `${chainId}` : `0x${chainId.toString(16)}` }),
        {
          methods: ['eth_chainId', 'net_version'],
        },
      ),

    /** As Base's public endpoint does: HTTP 200 and one error object for the whole batch. */
    batchLimit: (limit = 10) =>
      proxy.onExchange(({ calls }, next) => {
        if (calls.length <= limit) return next();
        const error = { code: -32014, message: `maximum ${limit} calls in 1 batch` };
        return { status: 200, body: { jsonrpc: '2.0', id: null, error } };
      }),

    /** Transactions are mined, but lookups find no receipt and a synchronous send times out. */
    hideReceipts: () =>
      proxy.onCall(
        async ({ method }, next) => {
          if (method !== 'eth_sendRawTransactionSync') return { result: null };
          const answer = await next();
          return answer.result ? stillPending(answer.result.transactionHash) : answer;
        },
        { methods: ['eth_getTransactionReceipt', 'eth_getBlockReceipts', 'eth_sendRawTransactionSync'] },
      ),

    /** Reads see the chain as it was `blocks` ago. Sends, and a synchronous send's receipt, are not behind. */
    lag: (blocks: number) => lagReads(proxy, blocks),

    logRangeLimit: (blocks = 500) => limitLogRange(proxy, blocks),

    /** Geth's wording for refused sends, and its rule that a replacement pays 10% more. */
    geth: () => actLikeGeth(proxy),

    /** Accepts transactions and never forwards them. */
    swallow: (scope: Pick<Scope, 'times'> = {}) => swallowSends(proxy, scope),

    /** An OP-stack L1 fee: quoted by the gas price oracle and shown in receipts, but not taken from the balance. */
    l1Fee: (feeWei: bigint) => addL1Fee(proxy, feeWei),
  };
}
