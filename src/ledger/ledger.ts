import { LeashError } from '../money/errors.ts';
import type { Pot, Usage } from '../money/facts.ts';
import { Batch } from './batch.ts';
import { heldCharges, potKey, potsOf } from './charges.ts';
import { createFile, identityOf, openFile, putBack } from './file.ts';
import { type Freeze, freezeIn, tampered } from './freeze.ts';
import { type KnownDamage, type Loaded, load, missingRequests } from './load.ts';
import { type Request, statusOf } from './request.ts';
import { Seal } from './seal.ts';
import { type Minute, type Timeline, timelineOf, usageOf } from './spending.ts';
import type { Tables } from './tables.ts';

/** Makes a new wallet's ledger. From then on, a missing one is a sign of tampering. */
export function createLedger(path: string, keyHex: string): void {
  const seal = new Seal(keyHex);
  const { tables, loaded } = createFile(path, seal);
  const batch = new Batch(seal, loaded);
  batch.log('created', {});
  tables.transaction(() => batch.writeTo(tables));
  tables.db.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  tables.db.close();
}

/**
 * The record of everything, with one writer. What can still change is also in memory, so a payment's checks
 * read no disk and cost the same however long the history is.
 */
export class Ledger {
  readonly seal: Seal;
  tables: Tables;
  /** Called after each commit. It must not commit. */
  onCommit: (batch: Batch) => void = () => {};
  /** The unsettled requests whose status is `pending`. */
  readonly pending = new Map<number, Request>();
  readonly #loaded: Loaded;
  readonly #held = new Map<string, bigint>();
  readonly #timelines = new Map<string, Timeline>();
  /** Closing a connection whose file was replaced could remove the new file's log, so they stay open. */
  readonly #abandoned: Tables[] = [];
  #identity: string;
  #dataVersion: number | undefined;

  constructor(
    readonly path: string,
    keyHex: string,
  ) {
    this.seal = new Seal(keyHex);
    const { tables, loaded } = openFile(path, this.seal);
    this.tables = tables;
    this.#loaded = loaded;
    for (const { value } of loaded.unsettled.values()) this.#index(value, 1n);
    this.#identity = identityOf(path);
    this.#dataVersion = this.#readDataVersion();
    if (loaded.damage) this.recordDamage(loaded.damage);
  }

  /** The number of the newest event. */
  get revision(): number {
    return this.#loaded.head.eventSeq;
  }

  get requestCount(): number {
    return this.#loaded.head.requestCount;
  }

  get frozen(): Freeze | undefined {
    return this.get('wallet', 'frozen');
  }

  get<T>(scope: string, key: string): T | undefined {
    return this.#loaded.state.get(scope)?.get(key)?.value as T | undefined;
  }

  entries<T>(scope: string): [string, T][] {
    return Array.from(this.#loaded.state.get(scope) ?? [], ([key, { value }]) => [key, value as T]);
  }

  unsettled(): Request[] {
    return Array.from(this.#loaded.unsettled.values(), ({ value }) => value);
  }

  unsettledAt(seq: number): Request | undefined {
    return this.#loaded.unsettled.get(seq)?.value;
  }

  /** What a pot has used at a time, leaving out one request's own hold so that it can be judged again. */
  usage(pot: Pot, nowMs: number, without?: Request): Usage {
    const key = potKey(pot);
    let held = this.#held.get(key) ?? 0n;
    const own = without && this.unsettledAt(without.seq);
    for (const { bucket, amount } of own ? heldCharges(own) : []) {
      if (own && potsOf(own, bucket).includes(key)) held -= amount;
    }
    const scope = `recent ${key}`;
    const timeline = this.#timelines.get(scope) ?? timelineOf(this.entries<Minute>(scope).map(([, minute]) => minute));
    this.#timelines.set(scope, timeline);
    return usageOf(this.get('total', key) ?? 0n, timeline, held, nowMs);
  }

  /**
   * Writes a batch and syncs it to disk. If that fails, nothing has changed. Only two things need not wait for the
   * disk: a refusal, and an unsigned hold, which recovery would free and which its signature's commit syncs.
   */
  commit<T>(fill: (batch: Batch) => T, { synced = true } = {}): T {
    const batch = new Batch(this.seal, this.#loaded);
    const result = fill(batch);
    try {
      this.tables.transaction(() => batch.writeTo(this.tables), synced);
    } catch (thrown) {
      const cause = (thrown as NodeJS.ErrnoException).code ?? 'unknown';
      const message = `The ledger cannot be written (${cause}), so nothing new is signed. The owner should check the disk; then repeat with the same request id.`;
      throw new LeashError('internal_error', 'ledger-unwritable', message);
    }
    this.#apply(batch);
    this.onCommit(batch);
    return result;
  }

  /** Freezes the wallet if anyone else has touched the files. It costs a few system calls. */
  checkFiles(): void {
    if (identityOf(this.path) !== this.#identity) {
      this.#abandoned.push(this.tables);
      this.tables = putBack(this.path, this.tables);
      this.#dataVersion = this.#readDataVersion();
      this.commit((batch) =>
        freezeIn(batch, tampered('the ledger was deleted or replaced; the keeper has put it back')),
      );
      this.#identity = identityOf(this.path);
    }
    const version = this.#readDataVersion();
    if (version === this.#dataVersion) return;
    const onDisk = load(this.tables, this.seal);
    const same = this.seal.checkpoint(onDisk.head) === this.seal.checkpoint(this.#loaded.head);
    if (onDisk.damage || !same) this.recordDamage(onDisk.damage ?? 'it was rolled back');
    this.#dataVersion = version;
  }

  /** Freezes, and rewrites the live rows from memory so that the same damage is not found at every unlock. */
  recordDamage(damage: string): void {
    const { head, state } = this.#loaded;
    this.tables.transaction(() => {
      this.tables.run('DELETE FROM state');
      this.tables.run('UPDATE requests SET settled = 1 WHERE settled = 0');
      this.tables.run('DELETE FROM events WHERE seq > ?', [head.eventSeq]);
      const batch = new Batch(this.seal, this.#loaded);
      for (const [scope, rows] of state) for (const [key, { value }] of rows) batch.set(scope, key, value);
      for (const request of this.unsettled()) batch.save(request);
      freezeIn(batch, tampered(`the ledger cannot be trusted: ${damage}`));
      const known: KnownDamage = { eventSeq: batch.head.eventSeq, missing: missingRequests(this.tables, head) };
      batch.set('wallet', 'damage', known);
      batch.writeTo(this.tables);
      // Frozen in memory even if the disk then fails.
      this.#apply(batch);
      this.onCommit(batch);
    });
  }

  #readDataVersion(): number | undefined {
    return this.tables.one<{ data_version: number }>('PRAGMA data_version')?.data_version;
  }

  #apply({ head, requests, state }: Batch): void {
    const loaded = this.#loaded;
    loaded.head = head;
    for (const [seq, entry] of requests) {
      const earlier = this.unsettledAt(seq);
      if (earlier) this.#index(earlier, -1n);
      if (entry.value.settled) loaded.unsettled.delete(seq);
      else loaded.unsettled.set(seq, entry);
      this.#index(entry.value, 1n);
    }
    for (const [scope, changed] of state) {
      const rows = loaded.state.get(scope) ?? new Map();
      loaded.state.set(scope, rows);
      this.#timelines.delete(scope);
      for (const [key, entry] of changed) {
        if (entry) rows.set(key, entry);
        else rows.delete(key);
      }
    }
  }

  #index(request: Request, sign: 1n | -1n): void {
    for (const { bucket, amount } of heldCharges(request)) {
      for (const pot of potsOf(request, bucket)) this.#held.set(pot, (this.#held.get(pot) ?? 0n) + sign * amount);
    }
    if (sign > 0n && statusOf(request) === 'pending') this.pending.set(request.seq, request);
    else this.pending.delete(request.seq);
  }
}
