// The fault proxy's faults of reading: a node that is behind, and one that limits log queries.
import type { Answer, Call } from './proxy-hooks.ts';
import type { ProxyServer } from './proxy-server.ts';

/** Which parameter of a method names the block. */
export const blockParameter: Record<string, number> = {
  eth_getBlockByNumber: 0,
  eth_getBlockReceipts: 0,
  eth_call: 1,
  eth_estimateGas: 1,
  eth_feeHistory: 1,
  eth_getBalance: 1,
  eth_getCode: 1,
  eth_getTransactionCount: 1,
  eth_simulateV1: 1,
  eth_getStorageAt: 2,
};

const hex = (number: number) => `0x${number.toString(16)}`;

async function blockNumberOf(proxy: ProxyServer, tag: string | undefined, head: number): Promise<number> {
  if (tag?.startsWith('0x')) return Number(tag);
  if (tag === undefined || tag === 'latest' || tag === 'pending') return head;
  return Math.min(head, Number((await proxy.upstream('eth_getBlockByNumber', tag, false)).number));
}

export function lagReads(proxy: ProxyServer, blocks: number): () => void {
  async function lagged(call: Call, next: (changed?: Call) => Promise<Answer>): Promise<Answer> {
    const { method, params } = call;
    const head = Math.max(0, Number(await proxy.upstream('eth_blockNumber')) - blocks);
    if (method === 'eth_blockNumber') return { result: hex(head) };

    if (method === 'eth_getLogs') {
      if (params[0].blockHash) return next();
      const from = await blockNumberOf(proxy, params[0].fromBlock, head);
      const to = Math.min(head, await blockNumberOf(proxy, params[0].toBlock, head));
      if (from > to) return { result: [] };
      return next({ ...call, params: [{ ...params[0], fromBlock: hex(from), toBlock: hex(to) }] });
    }

    const index = blockParameter[method];
    if (index === undefined) {
      const answer = await next();
      return Number(answer.result?.blockNumber ?? answer.result?.number) > head ? { result: null } : answer;
    }
    const block = await blockNumberOf(proxy, params[index], head);
    if (block <= head) return next({ ...call, params: params.toSpliced(index, 1, hex(block)) });
    return index === 0 ? { result: null } : { error: { code: -32000, message: 'header not found' } };
  }

  const byHash = ['eth_getTransactionReceipt', 'eth_getTransactionByHash', 'eth_getBlockByHash'];
  return proxy.onCall(lagged, {
    methods: ['eth_blockNumber', 'eth_getLogs', ...byHash, ...Object.keys(blockParameter)],
  });
}

/** As Base's public endpoint does: code -32614, and HTTP 413 when the call came alone. */
export function limitLogRange(proxy: ProxyServer, blocks: number): () => void {
  const error = { code: -32614, message: `eth_getLogs is limited to a ${blocks} range` };
  const scope = { methods: ['eth_getLogs'] };
  const endCalls = proxy.onCall(async ({ params: [{ fromBlock, toBlock }] }, next) => {
    const head = Number(await proxy.upstream('eth_blockNumber'));
    const span = (await blockNumberOf(proxy, toBlock, head)) - (await blockNumberOf(proxy, fromBlock, head)) + 1;
    return span > blocks ? { error } : next();
  }, scope);
  const endExchanges = proxy.onExchange(async (_exchange, next) => {
    const reply = await next();
    return typeof reply === 'object' && reply.body.error === error ? { ...reply, status: 413 } : reply;
  }, scope);
  return () => {
    endCalls();
    endExchanges();
  };
}
