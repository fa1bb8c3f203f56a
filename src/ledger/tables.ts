import { createHash } from 'node:crypto';
import type Database from 'libsql';
import { keepsId, type Request, statusOf } from './request.ts';
import type { Connection } from './schema.ts';

export type Value = string | number | null;

export interface RequestRow {
  body: string;
  mac: string;
}

export const requestColumns = 'seq, agent, account, chain, request_id, keeps_id, status, settled, token, repeat_key';

/** Repeats are looked for within one agent's own requests, from one account. */
export function repeatColumn({ agent, chainId, from, repeatKey }: Request): string | null {
  if (!repeatKey) return null;
  return createHash('sha256').update(`${agent} ${chainId} ${from} ${repeatKey}`).digest('base64').slice(0, 22);
}

/** The values of `requestColumns`. All follow from the body, so an audit can check them. */
export function columnsOf(request: Request): Value[] {
  const { seq, agent, account, chain, requestId = null, settled, details, steps } = request;
  const status = statusOf(request);
  const token = typeof details.token === 'string' ? details.token.toLowerCase() : null;
  // Until its block is safe, a payment that reverted or was cancelled can still land on another branch.
  const movesMoney = ['awaiting_approval', 'pending', 'confirmed'].includes(status) || (!settled && steps.at(-1)?.last);
  const repeat = movesMoney ? repeatColumn(request) : null;
  return [seq, agent, account, chain, requestId, Number(keepsId(request)), status, Number(settled), token, repeat];
}

/** A connection that prepares each statement once. */
export class Tables {
  readonly #statements = new Map<string, Database.Statement>();
  #synced = true;

  constructor(readonly db: Connection) {}

  #statement(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  run(sql: string, values: Value[] = []): void {
    this.#statement(sql).run(values);
  }

  one<Row>(sql: string, values: Value[] = []): Row | undefined {
    return this.#statement(sql).get(values) as Row | undefined;
  }

  all<Row>(sql: string, values: Value[] = []): Row[] {
    return this.#statement(sql).all(values) as Row[];
  }

  /** Without `synced` it outlasts a crash of the keeper at once, and a power cut from the next synced commit on. */
  transaction(work: () => void, synced = true): void {
    if (synced !== this.#synced) this.db.exec(`PRAGMA synchronous = ${synced ? 'FULL' : 'NORMAL'}`);
    this.#synced = synced;
    try {
      this.db.exec('BEGIN IMMEDIATE');
      work();
      this.db.exec('COMMIT');
    } catch (thrown) {
      if (this.db.inTransaction) this.db.exec('ROLLBACK');
      // A statement that failed is left unusable.
      this.#statements.clear();
      throw thrown;
    }
  }
}
