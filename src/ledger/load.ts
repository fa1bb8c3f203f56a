import { fromJson } from '../money/json.ts';
import type { Request } from './request.ts';
import { type EventRow, emptyHead, type Head, type Seal } from './seal.ts';
import type { RequestRow, Tables } from './tables.ts';

export interface Sealed<T> {
  value: T;
  /** Its part of the checkpoint. */
  share: bigint;
}

/** All that the keeper keeps in memory: the rows that can still change. */
export interface Loaded {
  head: Head;
  state: Map<string, Map<string, Sealed<unknown>>>;
  unsettled: Map<number, Sealed<Request>>;
  /** What is wrong, if anything is. Rows that fail their own hash are left out. */
  damage?: string;
}

/** `unlock` checks this many of the newest events; `audit verify` checks all. */
const eventsChecked = 1000;

/** The first event that does not follow from the one before it. */
export function firstBreak(seal: Seal, events: EventRow[], before: { seq: number; mac: string }): number | undefined {
  let previous = before;
  for (const event of events) {
    if (event.seq !== previous.seq + 1 || event.mac !== seal.event(event, previous.mac)) return previous.seq + 1;
    previous = event;
  }
  return undefined;
}

export function load(tables: Tables, seal: Seal): Loaded {
  const head = { ...emptyHead };
  const loaded: Loaded = { head, state: new Map(), unsettled: new Map() };
  const admit = <T>(text: string, mac: string): Sealed<T> => {
    const share = seal.share(mac);
    head.live ^= share;
    return { value: fromJson(text), share };
  };

  for (const row of tables.all<{ scope: string; key: string; value: string; mac: string }>('SELECT * FROM state')) {
    const scope = loaded.state.get(row.scope) ?? new Map();
    loaded.state.set(row.scope, scope);
    if (row.mac === seal.state(row.scope, row.key, row.value)) scope.set(row.key, admit(row.value, row.mac));
    else loaded.damage = 'its totals were changed';
  }
  for (const row of tables.all<RequestRow & { seq: number }>('SELECT seq, body, mac FROM requests WHERE settled = 0')) {
    if (row.mac === seal.request(row.body)) loaded.unsettled.set(row.seq, admit(row.body, row.mac));
    else loaded.damage = 'a request in it was changed';
  }

  // Damage that is already on record is not found again at every unlock.
  const known = (loaded.state.get('wallet')?.get('damage')?.value ?? { eventSeq: 0, missing: 0 }) as KnownDamage;
  const events = tables.all<EventRow>(`SELECT * FROM events ORDER BY seq DESC LIMIT ${eventsChecked}`).reverse();
  const fresh = events.filter(({ seq }) => seq >= known.eventSeq);
  const whole = known.eventSeq === 0 && events.length < eventsChecked;
  const broken = whole
    ? firstBreak(seal, fresh, { seq: 0, mac: '' })
    : fresh[0] && firstBreak(seal, fresh.slice(1), fresh[0]);
  if (broken) loaded.damage = `its hash chain breaks at entry ${broken}`;
  head.eventSeq = events.at(-1)?.seq ?? 0;
  head.eventMac = events.at(-1)?.mac ?? '';

  head.requestCount = tables.one<{ n: number | null }>('SELECT max(seq) AS n FROM requests')?.n ?? 0;
  if (missingRequests(tables, head) !== known.missing) loaded.damage = 'requests were removed from it';
  if (tables.one<{ mac: string }>('SELECT mac FROM checkpoint')?.mac !== seal.checkpoint(head)) {
    loaded.damage ??= 'it does not match its checkpoint';
  }
  return loaded;
}

export interface KnownDamage {
  eventSeq: number;
  missing: number;
}

/** Counted in two indexes, since counting the table itself reads every body. */
export function missingRequests(tables: Tables, head: Head): number {
  const count = (where: string): number =>
    tables.one<{ n: number }>(`SELECT count(*) AS n FROM requests ${where}`)?.n ?? 0;
  return head.requestCount - count('INDEXED BY by_seq WHERE settled = 1') - count('WHERE settled = 0');
}
