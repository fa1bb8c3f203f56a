// All that the checker is given: what was asked and answered, and what the chain and its network saw.
// Times are the simulator's `performance.now()`, amounts are minor units and addresses are in lower case.

// biome-ignore lint/suspicious/noExplicitAny: replies are judged as they came
export type Json = any;
export type Asset = 'ETH' | 'USDC' | 'WBTC';
export type Bucket = Asset | 'fees' | 'usd';

export const decimals: Record<Bucket, number> = { ETH: 18, USDC: 6, WBTC: 8, fees: 18, usd: 8 };
export const dollars: Record<Asset, bigint> = { ETH: 3000n, USDC: 1n, WBTC: 60_000n };

/** Something that an agent, or the owner with the policy bypassed, wants done. No two share an amount. */
export interface Intent {
  agent: string;
  id: string;
  operation: string;
  input: Json;
  account: string;
  asset: Asset;
  amount: bigint;
  /** The recipient, spender or seller, unless it is a protocol. */
  payee?: string;
  bypass?: boolean;
}

export interface Call {
  caller: string;
  operation: string;
  input: Json;
  /** It carried the right passphrase. */
  owner: boolean;
  /** What it asks for, or is about. */
  intent?: Intent;
  startMs: number;
  endMs: number;
  reply: Json;
}

export interface Limits {
  perPayment: bigint;
  perDay: bigint;
  total: bigint;
  askAbove?: bigint;
}

export interface Terms {
  /** By bucket for the wallet's limits, and by `agent bucket` for an agent's own. */
  limits: Record<string, Limits>;
  recipients: Record<string, string>;
  unknownRecipients: 'deny' | 'ask' | 'allow';
  blocked: string[];
  spenders: string[];
  maxDebtUsd: number;
  minHealthFactor: number;
}

export interface Span {
  fromMs: number;
  untilMs: number;
}

/** A signed transaction or authorisation, when it first left the keeper. An authorisation's `hash` is its nonce. */
export interface Signature {
  hash: string;
  from: string;
  to: string;
  value: bigint;
  /** Of a transaction only. */
  nonce?: number;
  data?: string;
  atMs: number;
  chainTime: number;
}

/** A transaction in a block that may since have been reorganised away. */
export interface Inclusion {
  hash: string;
  block: number;
  ok: boolean;
  atMs: number;
}

export interface History {
  accounts: Record<string, string>;
  contracts: Record<Exclude<Asset, 'ETH'> | 'router' | 'zeroEx' | 'pool' | 'faucet', string>;
  intents: Intent[];
  calls: Call[];
  /** Each from when the owner began to apply it until the next was known to be applied. */
  policies: (Span & { terms: Terms })[];
  /** While policy.yaml was loosened behind the owner's back. */
  edits: Span[];
  diskFaults: Span[];
  signatures: Map<string, Signature>;
  inclusions: Inclusion[];
  faults: { kind: string; atMs: number }[];
  secrets: Record<string, string>;
  /** The keeper's output and files, which are only searched for secrets. */
  texts: Record<string, string>;
  /** The owner's last reads, once every fault has stopped. */
  end: { requests: Json[]; audit: Json[]; overview: Json; verified: Json; lastPayments: Json[] };
}

export interface Violation {
  promise: 'bounded' | 'exactly once' | 'truthful' | 'only the owner loosens' | 'recorded' | 'secret' | 'live';
  what: string;
  intent?: Intent;
  /** Other requests whose fate may explain it. */
  related?: Intent[];
}

export const overlap = (a: Span, b: Span) => a.fromMs <= b.untilMs && b.fromMs <= a.untilMs;
export const keyOf = ({ agent, id }: Pick<Intent, 'agent' | 'id'>) => `${agent} ${id}`;

export function groupBy<T, K>(items: Iterable<T>, key: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const group = groups.get(key(item));
    if (group) group.push(item);
    else groups.set(key(item), [item]);
  }
  return groups;
}
