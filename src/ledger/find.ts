import { LeashError } from '../money/errors.ts';
import { fromJson } from '../money/json.ts';
import type { Ledger } from './ledger.ts';
import type { Request } from './request.ts';
import { type RequestRow, repeatColumn, type Value } from './tables.ts';

function opened(ledger: Ledger, row: RequestRow): Request | undefined {
  return row.mac === ledger.seal.request(row.body) ? fromJson<Request>(row.body) : undefined;
}

/** The newest request that matches. One that was tampered with still holds its id, so it is an error, not a miss. */
function findOne(ledger: Ledger, where: string, values: Value[]): Request | undefined {
  const sql = `SELECT seq, body, mac FROM requests WHERE ${where} ORDER BY seq DESC LIMIT 1`;
  const row = ledger.tables.one<RequestRow & { seq: number }>(sql, values);
  if (!row) return undefined;
  const request = ledger.unsettledAt(row.seq) ?? opened(ledger, row);
  if (request) return request;
  const message =
    "That request's record was changed, so what became of it is unknown. The owner should run `leash audit verify`.";
  throw new LeashError('outcome_unknown', 'record-damaged', message);
}

export function requestAt(ledger: Ledger, seq: number): Request {
  const request = ledger.unsettledAt(seq) ?? findOne(ledger, 'seq = ?', [seq]);
  if (!request) throw new LeashError('outcome_unknown', 'record-damaged', 'That request is gone from the ledger.');
  return request;
}

export function claimant(ledger: Ledger, agent: string, requestId: string): Request | undefined {
  return findOne(ledger, 'keeps_id = 1 AND agent = ? AND request_id = ?', [agent, requestId]);
}

/** One of an agent's requests, by its id or a transaction's hash; a refusal only if nothing holds the id. */
export function findRequest(ledger: Ledger, agent: string, id: string): Request | undefined {
  const byHash = 'seq = (SELECT request FROM transactions WHERE hash = ? AND agent = ?)';
  return (
    claimant(ledger, agent, id) ??
    findOne(ledger, byHash, [id.toLowerCase(), agent]) ??
    findOne(ledger, 'keeps_id = 0 AND request_id = ? AND +agent = ?', [id, agent])
  );
}

/** The newest earlier request for the same payment that has moved the money or still may. */
export function lastRepeat(ledger: Ledger, request: Request): Request | undefined {
  const key = repeatColumn(request);
  return key ? findOne(ledger, 'repeat_key = ? AND seq != ?', [key, request.seq]) : undefined;
}

export interface RequestFilter {
  agent?: string;
  status?: string;
  token?: string;
  chain?: string;
  account?: string;
  before?: number;
  limit: number;
}

/** The index of the filter that is likely to match least. SQLite, with no statistics, may scan every body instead. */
function indexFor({ agent, status, token }: RequestFilter): string {
  if (status !== undefined && status !== 'confirmed') return 'by_status';
  return token !== undefined ? 'by_token' : agent !== undefined ? 'by_agent' : 'by_seq';
}

/** Newest first. `next` is the `before` of the following page. */
export function listRequests(ledger: Ledger, filter: RequestFilter): { requests: Request[]; next: number | null } {
  const { agent, status, chain, account, limit, before = Number.MAX_SAFE_INTEGER } = filter;
  const wanted = Object.entries({ agent, status, chain, account, token: filter.token?.toLowerCase() });
  const used = wanted.filter((entry): entry is [string, string] => entry[1] !== undefined);
  const where = ['seq < ?', ...used.map(([column]) => `${column} = ?`)].join(' AND ');
  const values = [before, ...used.map(([, value]) => value), limit + 1];
  const newest = (index: string, settled: number): string =>
    `SELECT * FROM (SELECT seq FROM requests INDEXED BY ${index} WHERE settled = ${settled} AND ${where} ORDER BY seq DESC LIMIT ?)`;
  const found = `${newest('unsettled', 0)} UNION ALL ${newest(indexFor(filter), 1)}`;
  const sql = `SELECT seq, body, mac FROM requests WHERE seq IN (${found}) ORDER BY seq DESC LIMIT ?`;
  const rows = ledger.tables.all<RequestRow & { seq: number }>(sql, [...values, ...values, limit + 1]);
  const page = rows.slice(0, limit);
  return {
    requests: page.flatMap((row) => ledger.unsettledAt(row.seq) ?? opened(ledger, row) ?? []),
    next: rows.length > limit ? (page.at(-1)?.seq ?? null) : null,
  };
}
