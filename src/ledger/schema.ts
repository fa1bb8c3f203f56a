import Database from 'libsql';
import { LeashError } from '../money/errors.ts';

export type Connection = Database.Database;

/** Migration N takes a ledger from version N to N + 1. A released one is never edited. */
const migrations = [
  `
  -- body is the whole request: its hold, approval and signed steps. The other columns only find it.
  CREATE TABLE requests (
    seq INTEGER PRIMARY KEY, agent TEXT NOT NULL, account TEXT NOT NULL, chain TEXT NOT NULL,
    request_id TEXT, keeps_id INTEGER NOT NULL, status TEXT NOT NULL, settled INTEGER NOT NULL,
    token TEXT, repeat_key TEXT, body TEXT NOT NULL, mac TEXT NOT NULL
  );
  CREATE UNIQUE INDEX claimed_ids ON requests (agent, request_id) WHERE keeps_id = 1;
  CREATE INDEX freed_ids ON requests (request_id) WHERE keeps_id = 0;
  CREATE INDEX unsettled ON requests (seq) WHERE settled = 0;
  CREATE INDEX repeats ON requests (repeat_key) WHERE repeat_key IS NOT NULL;
  CREATE INDEX by_agent ON requests (agent, seq, status, token, chain, account);

  CREATE TABLE transactions (
    hash TEXT PRIMARY KEY, request INTEGER NOT NULL, agent TEXT NOT NULL, account TEXT NOT NULL, chain TEXT NOT NULL
  ) WITHOUT ROWID;

  -- Each mac covers the one before it.
  CREATE TABLE events (
    seq INTEGER PRIMARY KEY, at INTEGER NOT NULL, type TEXT NOT NULL,
    agent TEXT NOT NULL, account TEXT NOT NULL, chain TEXT NOT NULL, data TEXT NOT NULL, mac TEXT NOT NULL
  );

  -- Running totals, nonces and the freeze: small, and read whole at unlock.
  CREATE TABLE state (
    scope TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, mac TEXT NOT NULL, PRIMARY KEY (scope, key)
  ) WITHOUT ROWID;

  -- One keyed hash over the log's head, the number of requests, all state and every unsettled request.
  CREATE TABLE checkpoint (id INTEGER PRIMARY KEY CHECK (id = 1), mac TEXT NOT NULL);
  `,
  `
  -- Each holds every filter, so that a list never reads a body in vain, and is written once, as a request settles.
  DROP INDEX by_agent;
  CREATE INDEX by_agent ON requests (agent, seq, status, token, chain, account) WHERE settled = 1;
  CREATE INDEX by_status ON requests (status, seq, agent, token, chain, account) WHERE settled = 1;
  CREATE INDEX by_token ON requests (token, seq, agent, status, chain, account) WHERE settled = 1;
  CREATE INDEX by_seq ON requests (seq, status, chain, account) WHERE settled = 1;
  `,
];

export function connect(path: string): Connection {
  const db = new Database(path);
  // Only the keeper writes, so a wait means an intruder, and a long one would stall every request.
  db.exec('PRAGMA busy_timeout = 100');
  const [{ user_version: version }] = db.prepare('PRAGMA user_version').all([]) as [{ user_version: number }];
  if (version > migrations.length) {
    throw new LeashError('vault_error', 'ledger-too-new', 'The ledger was written by a newer Leash. Upgrade Leash.');
  }
  db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA trusted_schema = OFF');
  for (const [index, migration] of migrations.entries()) {
    if (index >= version) db.exec(`BEGIN IMMEDIATE; ${migration}; PRAGMA user_version = ${index + 1}; COMMIT`);
  }
  return db;
}
