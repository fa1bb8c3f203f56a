import { toJson } from '../money/json.ts';
import type { Loaded, Sealed } from './load.ts';
import { type Request, transactionsOf } from './request.ts';
import type { EventRow, Head, Seal } from './seal.ts';
import { addToTotals } from './spending.ts';
import { columnsOf, requestColumns, type Tables } from './tables.ts';

/** Whom an event concerns. What does not apply is empty. */
export interface Subject {
  agent?: string;
  account?: string;
  chain?: string;
}

const upsertRequest = `INSERT INTO requests (${requestColumns}, body, mac) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
  ON CONFLICT (seq) DO UPDATE SET keeps_id = excluded.keeps_id, status = excluded.status, settled = excluded.settled,
  repeat_key = excluded.repeat_key, body = excluded.body, mac = excluded.mac`;

/** Changes that reach the disk together or not at all. Memory changes only after the disk has. */
export class Batch {
  readonly head: Head;
  readonly requests = new Map<number, Sealed<Request>>();
  readonly state = new Map<string, Map<string, Sealed<unknown> | undefined>>();
  readonly events: EventRow[] = [];

  constructor(
    private readonly seal: Seal,
    private readonly before: Loaded,
  ) {
    this.head = { ...before.head };
  }

  /** Adds or replaces a request, and returns it with its place. Settling one moves its charges into the totals. */
  save(request: Request): Request {
    const isNew = request.seq === 0;
    const saved = isNew ? { ...request, seq: ++this.head.requestCount } : request;
    const earlier = (this.requests.get(saved.seq) ?? this.before.unsettled.get(saved.seq))?.value;
    if (saved.settled && (isNew || earlier?.settled === false)) addToTotals(this, saved);
    this.requests.set(saved.seq, { value: saved, share: 0n });
    return saved;
  }

  log(type: string, { agent = '', account = '', chain = '' }: Subject, data: object = {}): void {
    const text = JSON.stringify(data, (_, item: unknown) => (typeof item === 'bigint' ? item.toString() : item));
    const event = { seq: ++this.head.eventSeq, at: Date.now(), type, agent, account, chain, data: text };
    this.head.eventMac = this.seal.event(event, this.head.eventMac);
    this.events.push({ ...event, mac: this.head.eventMac });
  }

  get<T>(scope: string, key: string): T | undefined {
    const changed = this.state.get(scope);
    return (changed?.has(key) ? changed : this.before.state.get(scope))?.get(key)?.value as T | undefined;
  }

  /** The keys that a scope had before this batch. */
  keys(scope: string): Iterable<string> {
    return this.before.state.get(scope)?.keys() ?? [];
  }

  /** `undefined` removes the key. */
  set(scope: string, key: string, value: unknown): void {
    const changed = this.state.get(scope) ?? new Map();
    this.state.set(scope, changed.set(key, value === undefined ? undefined : { value, share: 0n }));
  }

  writeTo(tables: Tables): void {
    for (const entry of this.requests.values()) this.#writeRequest(tables, entry);
    for (const [scope, changed] of this.state) {
      for (const [key, entry] of changed) this.#writeState(tables, scope, key, entry);
    }
    for (const { seq, at, type, agent, account, chain, data, mac } of this.events) {
      tables.run('INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)', [
        seq,
        at,
        type,
        agent,
        account,
        chain,
        data,
        mac,
      ]);
    }
    tables.run('INSERT OR REPLACE INTO checkpoint VALUES (1, ?)', [this.seal.checkpoint(this.head)]);
  }

  #writeRequest(tables: Tables, entry: Sealed<Request>): void {
    const request = entry.value;
    const earlier = this.before.unsettled.get(request.seq);
    const body = toJson(request);
    const mac = this.seal.request(body);
    if (!request.settled) entry.share = this.seal.share(mac);
    this.head.live ^= (earlier?.share ?? 0n) ^ entry.share;
    tables.run(upsertRequest, [...columnsOf(request), body, mac]);
    const indexed = earlier ? hashesOf(earlier.value) : [];
    for (const hash of hashesOf(request).filter((known) => !indexed.includes(known))) {
      const row = [hash, request.seq, request.agent, request.account, request.chain];
      tables.run('INSERT OR REPLACE INTO transactions VALUES (?, ?, ?, ?, ?)', row);
    }
  }

  #writeState(tables: Tables, scope: string, key: string, entry: Sealed<unknown> | undefined): void {
    this.head.live ^= this.before.state.get(scope)?.get(key)?.share ?? 0n;
    if (!entry) {
      tables.run('DELETE FROM state WHERE scope = ? AND key = ?', [scope, key]);
      return;
    }
    const text = toJson(entry.value);
    const mac = this.seal.state(scope, key, text);
    entry.share = this.seal.share(mac);
    this.head.live ^= entry.share;
    tables.run('INSERT OR REPLACE INTO state VALUES (?, ?, ?, ?)', [scope, key, text, mac]);
  }
}

/** Our own transactions, and those in which someone used an authorisation of ours. */
function hashesOf(request: Request): string[] {
  const signed = transactionsOf(request).flatMap(({ attempts }) => attempts.map(({ hash }) => hash));
  const used = request.steps.flatMap((step) => (step.type === 'authorization' && step.outcome?.hash) || []);
  return [...signed, ...used];
}
