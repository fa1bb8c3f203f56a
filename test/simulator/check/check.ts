// The checker. Nothing in this folder imports the wallet's code, so that a fault cannot hide on both sides.
import { bounded } from './bounded.ts';
import type { Mined } from './chain.ts';
import { type Evidence, gather, isWrite, wasLocked } from './evidence.ts';
import type { History, Intent, Violation } from './history.ts';
import { live } from './live.ts';
import { once } from './once.ts';
import { ownerOnly } from './owner.ts';
import { recorded } from './record.ts';
import { statesShown, truthful } from './truthful.ts';

/** Counts by heading, then by name. */
export type Tally = Record<string, Record<string, number>>;

export function count(tally: Tally, heading: string, name: string, by = 1): void {
  tally[heading] ??= {};
  tally[heading][name] = (tally[heading][name] ?? 0) + by;
}

function tallyOf(evidence: Evidence): Tally {
  const { history, landed } = evidence;
  const tally: Tally = {};
  for (const { kind } of history.faults) count(tally, 'faults', kind);
  for (const call of history.calls.filter((one) => !wasLocked(one))) {
    const { ok, data, reason } = call.reply;
    count(tally, 'calls', call.operation);
    if (!isWrite(call)) continue;
    if (data?.outcome === 'replayed_idempotent')
      count(tally, 'replies to writes', data.status === 'refused' ? 'joined a refusal' : 'replayed');
    else count(tally, 'replies to writes', ok ? data.status : reason.split(':')[0]);
  }
  for (const { status, count: times } of history.end.requests) count(tally, 'requests at the end', status, times);
  for (const { status, reason } of history.end.requests)
    if (status === 'failed') count(tally, 'failed because', reason.split(':')[0]);
  for (const { signed, mined } of landed) {
    const name = signed.role === 'payment' ? `${signed.intent?.operation}` : signed.role;
    count(tally, 'on the chain', mined.ok ? name : 'reverted');
  }
  for (const { type } of history.end.audit)
    if (['replaced', 'reorganised', 'owner.allowed'].includes(type)) count(tally, 'in the audit log', type);
  const overturned = statesShown(evidence).filter(
    ({ state, intent }) =>
      ['reverted', 'cancelled'].includes(state.status) && state.tx_hash && evidence.paymentOf(intent),
  );
  count(
    tally,
    'on the chain',
    'paid after an unsettled revert or cancel',
    new Set(overturned.map((one) => one.intent)).size,
  );
  return tally;
}

/** All that happened to one request id, and the worst that happened around it. */
function traceOf(evidence: Evidence, intent: Intent): string {
  const { history } = evidence;
  const lines: [atMs: number, text: string][] = [];
  for (const { caller, operation, input, startMs, endMs, reply } of evidence
    .callsOf(intent)
    .filter((call) => !wasLocked(call))) {
    const { status, settled, tx_hash } = reply.data ?? {};
    const said = [reply.ok ? 'ok' : `${reply.error} (${reply.reason})`, status, settled && 'settled', tx_hash];
    lines.push([startMs, `${caller} asks ${operation} ${JSON.stringify(input)}`]);
    lines.push([endMs, `${caller} is told of ${operation}: ${said.filter(Boolean).join(' ')}`]);
  }
  for (const { atMs, role, hash, nonce } of evidence.signedFor(intent)) {
    lines.push([atMs, `the network sees the ${role} ${hash}, nonce ${nonce ?? 'random'}`]);
    for (const { atMs, block, ok } of history.inclusions.filter((one) => one.hash === hash))
      lines.push([atMs, `block ${block} holds ${hash}${ok ? '' : ', reverted'}`]);
  }
  const times = lines.map(([atMs]) => atMs);
  for (const { kind, atMs } of history.faults) {
    const near = times.some((other) => Math.abs(other - atMs) < 500);
    if (near && !kind.startsWith('rpc')) lines.push([atMs, `! ${kind}`]);
  }
  const entries = history.end.audit.filter(
    ({ agent, data }) => agent === intent.agent && data.request_id === intent.id,
  );
  return [
    ...lines.toSorted(([a], [b]) => a - b).map(([atMs, text]) => `${(atMs / 1000).toFixed(3).padStart(9)} ${text}`),
    ...evidence.landedFor(intent).map(({ mined }) => `    final ${mined.hash} is in block ${mined.block}`),
    `    audit ${entries.map(({ type, data }) => (data.reason ? `${type} (${data.reason})` : type)).join(', ')}`,
  ].join('\n');
}

export function check(history: History, chain: Mined[]) {
  const evidence = gather(history, chain);
  const checks = [...bounded, ...once, ...truthful, ...ownerOnly, ...recorded, ...live];
  return {
    violations: checks.flatMap((one) => [...one(evidence)]),
    tally: tallyOf(evidence),
    describe: ({ promise, what, intent, related = [] }: Violation) =>
      intent
        ? `${promise}: ${intent.agent}'s request ${intent.id}: ${what}\n${[intent, ...related].map((one) => traceOf(evidence, one)).join('\n\n')}`
        : `${promise}: ${what}`,
  };
}
