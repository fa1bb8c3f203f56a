// The endpoints that the keeper talks to, and what goes wrong with them.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Answer, Call, Exchange, Json, Reply } from '../support/proxy-hooks.ts';
import { blockParameter } from '../support/proxy-reads.ts';
import { SENDS, stillPending } from '../support/proxy-sends.ts';
import type { Network } from './network.ts';
import type { Pooled } from './pool.ts';
import { randomFor } from './random.ts';
import { safeDepth, type World } from './world.ts';

export const troubles = [
  'reply dropped',
  'request dropped',
  'rate limit',
  'HTTP 504',
  'garbage',
  'slow',
  'hang',
  'call refused',
  'lag',
  'batch split between nodes',
  'send swallowed',
  'receipt hidden',
] as const;

/** For as long as it lasts, it hits this share of the exchanges with endpoints whose path matches. */
export interface Trouble {
  kind: (typeof troubles)[number];
  share: number;
  endpoint: string;
}

const hex = (number: number) => `0x${number.toString(16)}`;

/** The call as a node at this height would run it, or that node's answer if it has no such block. */
function atHeight(call: Call, height: number, head: number): Call | Answer {
  if (call.method === 'eth_blockNumber') return { result: hex(height) };
  const index = blockParameter[call.method];
  if (index === undefined) return call;
  const tag = call.params[index] ?? 'latest';
  const block = tag.startsWith('0x') ? Number(tag) : tag === 'safe' ? height - safeDepth : height;
  if (block > height) return index === 0 ? { result: null } : { error: { code: -32000, message: 'header not found' } };
  return block < head ? { ...call, params: call.params.toSpliced(index, 1, hex(Math.max(0, block))) } : call;
}

export function serveEndpoints(world: World, network: Network) {
  const random = randomFor(world.seed, 'endpoint');
  const { proxy } = world.wallet;
  const endpoints = {
    troubles: new Set<Trouble>(),
    /** Called when signed bytes arrive, before they are answered. */
    onSend: (): void => {},
  };

  async function send(call: Call, transaction: Pooled, hits: Set<string>): Promise<Answer> {
    const refusal = hits.has('send swallowed') || network.pool.deaf ? undefined : network.pool.add(transaction);
    if (refusal) return { error: { code: -32000, message: refusal } };
    if (call.method === 'eth_sendRawTransaction') return { result: transaction.hash };
    const mined = once(network.receipts, transaction.hash, { signal: AbortSignal.timeout(400) });
    return mined.then(
      ([result]) => ({ result }),
      () => stillPending(transaction.hash),
    );
  }

  const readAll = (exchange: Exchange, hits: Set<string>, next: (changed: Exchange) => Promise<Reply>) =>
    network.read(async (): Promise<Answer[]> => {
      const { head } = network.state;
      const behind = () => Math.max(network.firstBlock - 1, head - random.int(1, 10));
      const usual = hits.has('lag') ? behind() : head;
      const split = hits.has('batch split between nodes');
      const heights = exchange.calls.map(() => (split && random.chance(0.3) ? behind() : usual));
      const planned = exchange.calls.map((call, index) => atHeight(call, heights[index] ?? head, head));
      const calls = planned.filter((one): one is Call => 'method' in one);
      const reply: Json = calls.length > 0 ? await next({ ...exchange, calls, isBatch: true }) : { body: [] };
      return planned.map((one, index) => {
        if (!('method' in one)) return one;
        const answer = reply.body.find(({ id }: Call) => id === one.id);
        const hidden = hits.has('receipt hidden') || Number(answer.result?.blockNumber) > (heights[index] ?? head);
        return one.method === 'eth_getTransactionReceipt' && hidden ? { result: null } : answer;
      });
    });

  proxy.onExchange(async (exchange, next) => {
    proxy.reset();
    const { path, calls, isBatch } = exchange;
    const hitting = [...endpoints.troubles].filter(
      ({ endpoint, share }) => path.includes(endpoint) && random.chance(share),
    );
    const hits = new Set<string>(hitting.map(({ kind }) => kind));
    const sending = calls.find(({ method }) => SENDS.includes(method));
    if (!sending) hits.delete('send swallowed');
    for (const kind of hits) world.fault(`rpc ${kind}`);
    const transaction = sending && (await network.pool.see(sending.params[0]));
    if (transaction) endpoints.onSend();

    // Errors quote the URL, key and all, as some providers' do.
    if (hits.has('request dropped')) return 'drop';
    if (hits.has('rate limit')) return { status: 429, body: `Too many requests to ${path}` };
    if (hits.has('slow')) await sleep(random.int(20, 400));
    const answers = transaction ? [await send(sending, transaction, hits)] : await readAll(exchange, hits, next);
    if (hits.has('slow')) await sleep(random.int(20, 400));
    if (hits.has('hang')) return 'hang';
    if (hits.has('reply dropped')) return 'drop';
    if (hits.has('HTTP 504')) return { status: 504, body: `<html>${path} timed out</html>` };
    if (hits.has('garbage'))
      return { status: 200, body: random.pick(['', '[]', '{"jsonrpc":"2.0","id":0,"resu', path]) };
    if (hits.has('call refused'))
      answers[random.int(0, calls.length - 1)] = { error: { code: -32603, message: `internal error at ${path}` } };
    const body = calls.map(({ id }, index) => ({ ...answers[index], jsonrpc: '2.0', id }));
    return { status: 200, body: isBatch ? body : body[0] };
  });
  return endpoints;
}
