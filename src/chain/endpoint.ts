import { exchange } from './http.ts';
import { NodeError } from './node-error.ts';

export interface RpcCall {
  method: string;
  params: unknown[];
}

/** What came of one call. `trouble` is the endpoint's fault, in our own words, and worth trying elsewhere. */
export type Answer = { result: unknown } | { error: NodeError } | { trouble: string; wrongChain?: boolean };

interface RawAnswer {
  id?: unknown;
  result?: unknown;
  error?: { code?: unknown; message?: unknown; data?: unknown };
}

const maxReplyBytes = 32 * 2 ** 20;
const chainIdCall: RpcCall = { method: 'eth_chainId', params: [] };

function parseAnswers(body: Buffer): RawAnswer[] {
  try {
    const parsed: unknown = JSON.parse(body.toString());
    return [parsed].flat().filter((item): item is RawAnswer => typeof item === 'object' && item !== null);
  } catch {
    return [];
  }
}

/** One URL, and what it has shown of itself: its chain, its largest batch and the methods that it lacks. */
export class Endpoint {
  readonly lacks = new Set<string>();
  /** It has said that it serves our chain. Until then nothing that it says is used. */
  verified = false;
  /** Its latest block when last asked. */
  height = 0;
  failedAtMs = Number.NEGATIVE_INFINITY;
  #maxBatch = 40;
  readonly #url: string;

  constructor(
    url: string,
    private readonly chainId: number,
  ) {
    this.#url = url;
  }

  /** Answers the calls in one round trip. Each has an answer; this never throws. */
  async ask(calls: RpcCall[], timeoutMs: number): Promise<Answer[]> {
    const checked = this.verified || calls.some(({ method }) => method === chainIdCall.method);
    const all = checked ? calls : [...calls, chainIdCall];
    const answers = await this.#inBatches(all, timeoutMs);
    const named = answers[all.findIndex(({ method }) => method === chainIdCall.method)];
    if (named && 'result' in named) {
      const served = typeof named.result === 'object' ? Number.NaN : Number(named.result);
      this.verified = served === this.chainId;
      const trouble = `serves chain ${served}, not ${this.chainId}`;
      if (!this.verified) return calls.map(() => ({ trouble, wrongChain: true }));
    }
    if (this.verified) return answers.slice(0, calls.length);
    return calls.map(() => (named && 'trouble' in named ? named : { trouble: 'did not say which chain it serves' }));
  }

  async #inBatches(calls: RpcCall[], timeoutMs: number): Promise<Answer[]> {
    const batches: RpcCall[][] = [];
    for (let at = 0; at < calls.length; at += this.#maxBatch) batches.push(calls.slice(at, at + this.#maxBatch));
    return (await Promise.all(batches.map((batch) => this.#post(batch, timeoutMs)))).flat();
  }

  async #post(calls: RpcCall[], timeoutMs: number): Promise<Answer[]> {
    const messages = calls.map(({ method, params }, id) => ({ jsonrpc: '2.0', id, method, params }));
    const body = JSON.stringify(calls.length === 1 ? messages[0] : messages);
    const headers = { 'content-type': 'application/json' };
    const reply = await exchange(this.#url, { method: 'POST', headers, body, timeoutMs, maxBytes: maxReplyBytes });
    if (reply === 'timeout') return calls.map(() => ({ trouble: 'timed out' }));
    if (reply === 'unreachable') return calls.map(() => ({ trouble: 'could not be reached' }));

    const status = { trouble: reply.status === 200 ? 'gave no usable answer' : `answered HTTP ${reply.status}` };
    const raw = parseAnswers(reply.body);
    const overLimit = reply.status === 413 || raw.some(({ error }) => error && new NodeError('', error).isBatchLimit);
    if (overLimit && calls.length > 1) {
      // Ten is the commonest limit, so it is tried before halving.
      this.#maxBatch = Math.min(this.#maxBatch, calls.length > 10 ? 10 : Math.floor(calls.length / 2));
      return this.#inBatches(calls, timeoutMs);
    }
    if (reply.status === 401 || reply.status === 429 || reply.status >= 500) return calls.map(() => status);

    const byId = new Map<unknown, RawAnswer | undefined>();
    // Of two answers under one id, either may be another call's.
    for (const answer of raw) byId.set(answer.id, byId.has(answer.id) ? undefined : answer);
    return calls.map(({ method }, id): Answer => {
      const answer = calls.length === 1 ? raw[0] : byId.get(id);
      if (!answer?.error) return answer && 'result' in answer ? { result: answer.result } : status;
      const error = new NodeError(method, answer.error);
      if (error.isRateLimit) return { trouble: 'is limiting our rate' };
      if (error.isMissingMethod) this.lacks.add(method);
      return { error };
    });
  }
}
