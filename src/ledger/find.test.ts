import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test, vi } from 'vitest';
import { findRequest, listRequests } from './find.ts';
import { createLedger, Ledger } from './ledger.ts';
import { load } from './load.ts';

const folder = mkdtempSync(join(tmpdir(), 'leash-find-'));
afterAll(() => rmSync(folder, { recursive: true }));
const [path, key] = [join(folder, 'ledger.db'), 'ab'.repeat(32)];
createLedger(path, key);
const ledger = new Ledger(path, key);

const columns = {
  agent: fc.constantFrom('local', 'buyer'),
  status: fc.constantFrom('confirmed', 'refused'),
  token: fc.constantFrom('ETH', 'USDC'),
  chain: fc.constantFrom('base', 'optimism'),
  account: fc.constantFrom('main', 'side'),
};
const rows = fc.sample(fc.record({ ...columns, settled: fc.boolean() }), { seed: 1, numRuns: 200 });
ledger.commit((batch) => {
  for (const { status, token, ...row } of rows)
    batch.save({ ...row, seq: 0, steps: [], ended: { status }, details: { token } } as never);
});
const filters = fc.record(columns, { requiredKeys: [] });

test('the pages of any filter hold just what matches it, newest first', () => {
  const property = fc.property(filters, fc.integer({ min: 1, max: 30 }), (filter, limit) => {
    const listed = [];
    for (let before: number | undefined | null; before !== null; ) {
      const page = listRequests(ledger, { ...filter, limit, before });
      listed.push(...page.requests.map(({ seq }) => seq));
      before = page.next;
    }
    const matches = (row) => Object.entries(filter).every(([name, value]) => row[name] === value);
    expect(listed).toEqual(rows.flatMap((row, index) => (matches(row) ? index + 1 : [])).reverse());
  });
  fc.assert(property, { seed: 1 });
});

// On a long ledger that would stop the keeper for a minute.
test('no list, look-up or unlock walks through the bodies', () => {
  const spies = [vi.spyOn(ledger.tables, 'all'), vi.spyOn(ledger.tables, 'one')];
  for (const filter of fc.sample(filters, { seed: 1, numRuns: 100 })) listRequests(ledger, { ...filter, limit: 20 });
  findRequest(ledger, 'local', 'none');
  load(ledger.tables, ledger.seal);
  const queries = spies.flatMap(({ mock }) => mock.calls);
  const steps = queries.flatMap(([sql, values]) => ledger.tables.all(`EXPLAIN QUERY PLAN ${sql}`, values));
  const reads = steps.map(({ detail }) => detail).filter((detail) => / requests\b/.test(detail));
  expect(reads.length).toBeGreaterThan(100);
  expect(reads.filter((detail) => /^SCAN requests$|PRIMARY KEY \(rowid[<>]/.test(detail))).toEqual([]);
});
