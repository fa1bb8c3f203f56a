import { setTimeout as sleep } from 'node:timers/promises';
import { LeashError } from '../money/errors.ts';
import type { ChainConfig } from './config.ts';
import { type Answer, Endpoint, type RpcCall } from './endpoint.ts';

interface Waiting extends RpcCall {
  settle(answer: Answer | undefined): void;
}

const readTimeoutMs = 6000;
/** The first retry is at once: most often a warm connection had been closed. */
const retryDelaysMs = [0, 250];
const avoidFailedForMs = 15_000;
const compareHeightsEveryMs = 3000;
const heightCall: RpcCall = { method: 'eth_blockNumber', params: [] };

/**
 * Reads one chain through its endpoints. Reads made in the same turn of the event loop travel together, in
 * the order made, so `Promise.all` of any reads is one round trip.
 */
export class Rpc {
  readonly #endpoints: Endpoint[];
  #gathered = new Map<string, { call: Waiting; result: Promise<unknown> }>();
  #comparedAtMs = Number.NEGATIVE_INFINITY;

  constructor(readonly chain: Pick<ChainConfig, 'name' | 'id' | 'rpc'>) {
    this.#endpoints = chain.rpc.map((url) => new Endpoint(url, chain.id));
  }

  /** Throws a `NodeError` when the node refuses the call, and an `rpc_error` when none answers. */
  read<T>(method: string, params: unknown[] = []): Promise<T> {
    const key = method + JSON.stringify(params);
    let entry = this.#gathered.get(key);
    if (!entry) {
      if (this.#gathered.size === 0) setImmediate(() => this.#flush());
      entry = this.#prepare(method, params);
      this.#gathered.set(key, entry);
    }
    return entry.result as Promise<T>;
  }

  /** For a call that a node may refuse with the whole exchange, such as `eth_getLogs`. */
  readAlone<T>(method: string, params: unknown[]): Promise<T> {
    const { call, result } = this.#prepare(method, params);
    void this.#answer([call]);
    return result as Promise<T>;
  }

  /** Whether every endpoint is known to lack a method. */
  lacks(method: string): boolean {
    return this.#endpoints.every((endpoint) => endpoint.lacks.has(method));
  }

  /** The owner's order, except that those which just failed, and then those which lag, go last. */
  ranked(): Endpoint[] {
    const rank = (endpoint: Endpoint): number =>
      (performance.now() - endpoint.failedAtMs < avoidFailedForMs ? 2 : 0) + (this.#lags(endpoint) ? 1 : 0);
    return this.#endpoints.toSorted((a, b) => rank(a) - rank(b));
  }

  #lags(endpoint: Endpoint): boolean {
    return this.#endpoints.some((other) => other.height > endpoint.height + 1);
  }

  #prepare(method: string, params: unknown[]): { call: Waiting; result: Promise<unknown> } {
    const call: Waiting = { method, params, settle: () => {} };
    const result = new Promise((resolve, reject) => {
      call.settle = (answer) => {
        if (answer && 'result' in answer) resolve(answer.result);
        else reject(answer && 'error' in answer ? answer.error : this.#unanswered(answer));
      };
    });
    return { call, result };
  }

  #unanswered(answer: { trouble: string; wrongChain?: boolean } | undefined): LeashError {
    const { name } = this.chain;
    const fix =
      name === 'sandbox'
        ? 'start it with `leash sandbox up`'
        : `the owner can set another with \`leash chain set ${name} --rpc URL\``;
    const message = `The endpoint for ${name} ${answer?.trouble ?? 'is not set'}. Try again; if it lasts, ${fix}.`;
    return new LeashError('rpc_error', answer?.wrongChain ? 'wrong-chain' : 'rpc-unavailable', message);
  }

  #flush(): void {
    const calls = [...this.#gathered.values()].map(({ call }) => call);
    this.#gathered = new Map();
    void this.#answer(calls);
  }

  /** Goes from endpoint to endpoint with whatever is still unanswered. */
  async #answer(calls: Waiting[]): Promise<void> {
    const last = new Map<Waiting, Answer>();
    const giveUpAtMs = performance.now() + readTimeoutMs;
    let open = calls;
    for (let round = 0; open.length > 0; round++) {
      for (const endpoint of this.ranked()) {
        if (open.length === 0) break;
        const answers = await this.#askFresh(endpoint, open);
        if (answers.some((answer) => 'trouble' in answer)) endpoint.failedAtMs = performance.now();
        open = open.filter((call, index) => {
          const answer = answers[index] as Answer;
          if (!('trouble' in answer && 'error' in (last.get(call) ?? {}))) last.set(call, answer);
          const done = 'result' in answer || ('error' in answer && answer.error.isRevert);
          if (done) call.settle(answer);
          return !done;
        });
      }
      const again = round < retryDelaysMs.length && performance.now() < giveUpAtMs;
      open = open.filter((call) => {
        const answer = last.get(call);
        const retry = again && answer && 'trouble' in answer && !answer.wrongChain;
        if (!retry) call.settle(answer);
        return retry;
      });
      if (open.length > 0) await sleep(retryDelaysMs[round]);
    }
  }

  /** With several endpoints, one that is behind another has not answered. */
  async #askFresh(endpoint: Endpoint, calls: RpcCall[]): Promise<Answer[]> {
    if (this.#endpoints.length === 1) return endpoint.ask(calls, readTimeoutMs);
    const measure = async (target: Endpoint, more: RpcCall[]): Promise<Answer[]> => {
      const [height, ...answers] = await target.ask([heightCall, ...more], readTimeoutMs);
      // A height that nobody can confirm any longer must not shut out the endpoints that still answer.
      target.height = height && 'result' in height ? Number(height.result) || 0 : 0;
      return answers;
    };
    const due = performance.now() - this.#comparedAtMs > compareHeightsEveryMs;
    if (due) this.#comparedAtMs = performance.now();
    const others = due ? this.#endpoints.filter((other) => other !== endpoint).map((other) => measure(other, [])) : [];
    const answers = await measure(endpoint, calls);
    if (due) await Promise.race([Promise.all(others), sleep(250)]);
    const behind = endpoint.height > 0 && this.#lags(endpoint);
    return behind ? calls.map(() => ({ trouble: 'is behind another endpoint' })) : answers;
  }
}
