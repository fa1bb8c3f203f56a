import { setImmediate as breathe } from 'node:timers/promises';
import { fromJson } from '../money/json.ts';
import type { Ledger } from './ledger.ts';
import { firstBreak, type KnownDamage } from './load.ts';
import type { Request } from './request.ts';
import type { EventRow } from './seal.ts';
import { columnsOf, type RequestRow, requestColumns, type Value } from './tables.ts';

/** Small enough that payments go on between pages. */
export const pageSize = 500;

export function eventsAfter(ledger: Ledger, seq: number): EventRow[] {
  return ledger.tables.all<EventRow>(`SELECT * FROM events WHERE seq > ? ORDER BY seq LIMIT ${pageSize}`, [seq]);
}

/** The newest break, so that old damage does not hide new. */
async function lastEventBreak(ledger: Ledger): Promise<number | undefined> {
  let previous = { seq: 0, mac: '' };
  let broken: number | undefined;
  for (let page = eventsAfter(ledger, 0); page.length > 0; page = eventsAfter(ledger, previous.seq)) {
    for (const event of page) {
      broken = firstBreak(ledger.seal, [event], previous) ?? broken;
      previous = event;
    }
    await breathe();
  }
  return previous.seq === ledger.revision ? broken : previous.seq + 1;
}

async function damagedRequests(ledger: Ledger): Promise<number> {
  const sql = `SELECT ${requestColumns}, body, mac FROM requests WHERE seq > ? AND seq <= ?`;
  const names = requestColumns.split(', ');
  const total = ledger.requestCount;
  let sound = 0;
  for (let after = 0; after < total; after += pageSize) {
    for (const row of ledger.tables.all<RequestRow & Record<string, Value>>(sql, [
      after,
      Math.min(after + pageSize, total),
    ])) {
      const genuine = row.mac === ledger.seal.request(row.body);
      if (genuine && columnsOf(fromJson<Request>(row.body)).every((value, at) => value === row[names[at] ?? '']))
        sound++;
    }
    await breathe();
  }
  return total - sound;
}

/** Checks every row, and says what is wrong. Damage not yet on record freezes the wallet. */
export async function verifyLedger(ledger: Ledger): Promise<string | undefined> {
  ledger.checkFiles();
  const broken = await lastEventBreak(ledger);
  const damaged = await damagedRequests(ledger);
  const faults = [
    broken && `its hash chain breaks at entry ${broken}`,
    damaged && `${damaged} of its requests were changed or removed`,
  ].filter(Boolean);
  const damage = faults.join(', and ') || undefined;
  const known = ledger.get<KnownDamage>('wallet', 'damage');
  const isNew =
    (broken ?? 0) > (known?.eventSeq ?? 0) || damaged > (ledger.get<number>('wallet', 'damaged requests') ?? 0);
  if (damage && isNew) {
    ledger.recordDamage(damage);
    ledger.commit((batch) => batch.set('wallet', 'damaged requests', damaged));
  }
  return damage;
}
