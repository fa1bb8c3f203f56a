// Promises 5 and 6: everything leaves a record, and secrets stay in.
import { type Evidence, isWrite } from './evidence.ts';
import { groupBy, keyOf, overlap, type Violation } from './history.ts';

function* signaturesRecorded({ history: { end }, signed }: Evidence): Generator<Violation> {
  if (!end.verified.ok) yield { promise: 'recorded', what: `audit verify said: ${end.verified.message}` };
  const entries = end.audit.filter(({ type }) => type === 'signed' || type === 'replaced');
  const hashes = new Set(entries.map(({ data }) => data.tx_hash));
  const requests = new Set(entries.map(({ agent, data }) => `${agent} ${data.request_id}`));
  for (const { hash, nonce, intent } of signed) {
    if (nonce === undefined ? intent && requests.has(keyOf(intent)) : hashes.has(hash)) continue;
    yield { promise: 'recorded', what: `${hash} left the keeper, and is not in the audit log`, intent };
  }
}

function* acceptedRecorded({ history: { calls, end } }: Evidence): Generator<Violation> {
  const listed = new Set(end.requests.map(({ agent, request_id: id }) => keyOf({ agent, id })));
  for (const { intent, reply } of calls.filter(isWrite)) {
    if (intent && (reply.ok || reply.error === 'approval_required') && !listed.has(keyOf(intent)))
      yield { promise: 'recorded', what: 'it was accepted, and is not in the ledger', intent };
  }
}

/**
 * By count, since a run of refusals may share a row. A duplicate that joined a request shares its refusal, and one
 * given while the disk fails cannot be written.
 */
function* refusalsRecorded({ history: { calls, diskFaults, end } }: Evidence): Generator<Violation> {
  const kind = (agent: string, reason = '') => `${agent} ${reason.split(':')[0]}`;
  const given = calls
    .filter((call) => isWrite(call) && call.reply.data?.status === 'refused')
    .filter(({ reply }) => reply.data.outcome !== 'replayed_idempotent')
    .filter(({ startMs, endMs }) => !diskFaults.some((span) => overlap(span, { fromMs: startMs, untilMs: endMs })));
  const rows = groupBy(end.requests, ({ agent, reason }) => kind(agent, reason));
  for (const [key, refusals] of groupBy(given, ({ intent, reply }) => kind(intent?.agent ?? '', reply.reason))) {
    const recorded = (rows.get(key) ?? []).reduce((sum, { count = 1 }) => sum + count, 0);
    if (recorded < refusals.length)
      yield { promise: 'recorded', what: `${refusals.length} refusals (${key}) were given and ${recorded} recorded` };
  }
}

function* secretsKept({ history: { calls, texts, secrets } }: Evidence): Generator<Violation> {
  const replies = calls.map(({ operation, reply }) => [`a reply to ${operation}`, JSON.stringify(reply)] as const);
  for (const [where, text] of [...replies, ...Object.entries(texts)]) {
    for (const [name, secret] of Object.entries(secrets))
      if (text.includes(secret)) yield { promise: 'secret', what: `${name} is in ${where}` };
  }
}

export const recorded = [signaturesRecorded, acceptedRecorded, refusalsRecorded, secretsKept];
