// What passes through the fault proxy, and the hooks that may change it.
import type { IncomingHttpHeaders } from 'node:http';

// biome-ignore lint/suspicious/noExplicitAny: tests read whatever was asked or answered
export type Json = any;
export type Call = { id?: Json; method: string; params: Json[] };
export type Answer = { result?: Json; error?: { code: number; message: string; data?: Json } };

/** One HTTP request. Times are `performance.now()`; `endedAtMs` is unset while it is open. */
export interface Exchange {
  path: string;
  headers: IncomingHttpHeaders;
  calls: Call[];
  isBatch: boolean;
  startedAtMs: number;
  endedAtMs?: number;
  reply?: Reply;
}

/** A body that is no string is sent as JSON. 'drop' cuts the connection; 'hang' leaves it open. */
export type Reply = { status: number; body: Json; headers?: Record<string, string> } | 'drop' | 'hang';

/** Code before `next()` runs before the upstream node, code after it after. Without `next()` nothing is forwarded. */
export type Hook<In, Out> = (input: In, next: (changed?: In) => Promise<Out>) => Out | Promise<Out>;

/** Limits a hook to some methods (for an exchange: to those that hold one), and to its first matches. */
export type Scope = { methods?: string[] | RegExp; times?: number };

/** Hooks nest: the one added last is the outermost. */
export function createHooks<In, Out>(callsOf: (input: In) => Call[]) {
  let hooks: ({ hook: Hook<In, Out> } & Scope)[] = [];
  const matches = ({ methods }: Scope, input: In) =>
    !methods ||
    callsOf(input).some(({ method }) => (Array.isArray(methods) ? methods.includes(method) : methods.test(method)));

  async function run(input: In, last: (input: In) => Promise<Out>, rest = hooks): Promise<Out> {
    const index = rest.findIndex((entry) => entry.times !== 0 && matches(entry, input));
    const entry = rest[index];
    if (!entry) return last(input);
    if (entry.times) entry.times -= 1;
    return entry.hook(input, (changed = input) => run(changed, last, rest.slice(index + 1)));
  }

  function add(hook: Hook<In, Out>, scope: Scope = {}): () => void {
    const entry = { hook, ...scope };
    hooks = [entry, ...hooks];
    return () => {
      hooks = hooks.filter((other) => other !== entry);
    };
  }

  function clear() {
    hooks = [];
  }

  return { run, add, clear, isEmpty: () => hooks.length === 0 };
}
