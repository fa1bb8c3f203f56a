// Promise 4: only the owner loosens.
import { policiesAt } from './bounded.ts';
import { type Evidence, isWrite } from './evidence.ts';
import type { Intent, Span, Violation } from './history.ts';

const loosened = (what: string, intent?: Intent): Violation => ({ promise: 'only the owner loosens', what, intent });
const ownersAlone = ['requests_allow', 'policy_apply', 'policy_set', 'unfreeze', 'account_export', 'agent_add'];

function* passphraseNeeded({ history }: Evidence): Generator<Violation> {
  for (const { operation, owner, reply, caller } of history.calls) {
    if (!owner && ownersAlone.includes(operation) && reply.ok)
      yield loosened(`${caller} ran ${operation} without the passphrase`);
  }
}

function* askedFirst(evidence: Evidence): Generator<Violation> {
  for (const intent of evidence.history.intents) {
    const signed = evidence.firstFor(intent);
    if (!signed || intent.bypass) continue;
    const { operation, asset, amount, payee = '' } = intent;
    const calls = evidence.callsOf(intent);
    const mustAsk =
      ['send', 'swap', 'x402'].includes(operation) &&
      policiesAt(evidence, signed).every(
        ({ limits, unknownRecipients, recipients }) =>
          amount > (limits[asset]?.askAbove ?? amount) ||
          (operation === 'send' && unknownRecipients !== 'allow' && !Object.values(recipients).includes(payee)),
      );
    const waited = calls.some((call) => isWrite(call) && call.reply.error === 'approval_required');
    const allowed = calls.some((c) => c.operation === 'requests_allow' && c.owner && c.startMs < signed.atMs);
    if ((mustAsk || waited) && !allowed) yield loosened('it was signed without the yes that it needed', intent);
  }
}

/** From each freeze that was acknowledged until the owner next began to lift one. */
function frozenSpans({ history: { calls } }: Evidence): Span[] {
  const lifts = calls.filter(({ operation, owner }) => operation === 'unfreeze' && owner);
  return calls
    .filter(({ operation, reply }) => operation === 'freeze' && reply.ok)
    .map(({ startMs, endMs }) => ({
      fromMs: endMs,
      untilMs: Math.min(...lifts.filter((lift) => lift.endMs > startMs).map((lift) => lift.startMs)),
    }));
}

function* stoppedMeansStopped(evidence: Evidence): Generator<Violation> {
  const stops = { 'the wallet was frozen': frozenSpans(evidence), 'policy.yaml was edited': evidence.history.edits };
  for (const signed of evidence.signed) {
    if (!signed.intent || signed.intent.bypass || signed.role === 'cancel') continue;
    const { fromMs, untilMs } = evidence.spanOf(signed);
    for (const [why, spans] of Object.entries(stops)) {
      if (spans.some((stop) => stop.fromMs < fromMs && untilMs < stop.untilMs))
        yield loosened(`it was signed while ${why}`, signed.intent);
    }
  }
  // The audit log also gives the order for requests that were queued when the freeze came.
  let frozen = false;
  for (const { type, agent, data } of evidence.history.end.audit) {
    if (type === 'frozen' || type === 'owner.unfreeze') frozen = type === 'frozen';
    const byOwner = agent === 'local' || data.owner;
    if (frozen && !byOwner && (type === 'signed' || type === 'replaced'))
      yield loosened(
        `${agent}'s ${data.request_id} was ${type} after a freeze`,
        evidence.byHash.get(data.tx_hash)?.intent,
      );
  }
}

export const ownerOnly = [passphraseNeeded, askedFirst, stoppedMeansStopped];
