// Gives a ledger a year's history, as copies of its one real payment: `fill-ledger.ts PATH COUNT`, key on stdin.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';
import { requestAt } from '../src/ledger/find.ts';
import { Ledger } from '../src/ledger/ledger.ts';
import type { TransactionStep } from '../src/ledger/request.ts';

const [path, count] = [process.argv[2], Number(process.argv[3])];
const ledger = new Ledger(path, readFileSync(0, 'utf8'));
const real = requestAt(ledger, 1);
const [step] = real.steps as TransactionStep[];
const yearMs = 365 * 86_400_000;
const startMs = Date.now() - yearMs;
ledger.tables.db.exec('PRAGMA cache_size = -400000');

for (let first = 0; first < count; first += 1000) {
  ledger.commit((batch) => {
    for (let n = first; n < Math.min(count, first + 1000); n++) {
      const atMs = Math.floor(startMs + (n / count) * yearMs);
      const hash = `0x${createHash('sha256').update(String(n)).digest('hex')}` as const;
      const copy = {
        ...step,
        attempts: [{ ...step.attempts[0], hash }],
        outcome: { ...step.outcome, hash, seenAtMs: atMs, finalAtMs: atMs },
      };
      const saved = batch.save({
        ...real,
        seq: 0,
        requestId: hash.slice(2, 34),
        repeatKey: hash,
        createdAtMs: atMs,
        steps: [copy],
      });
      batch.log('settled', saved, { request: saved.seq, tx_hash: hash });
    }
  });
  await breathe();
}
ledger.tables.db.exec('PRAGMA wal_checkpoint(TRUNCATE)');
