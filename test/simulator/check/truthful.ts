// Promise 3: no reply says what the chain contradicts.
import { type Evidence, isWrite, wasLocked } from './evidence.ts';
import { type Call, groupBy, type Intent, type Json, keyOf, type Violation } from './history.ts';

const untrue = (what: string, intent?: Intent): Violation => ({ promise: 'truthful', what, intent });
const over = ['refused', 'denied', 'expired', 'failed', 'cancelled', 'reverted'];

/** Every state of a request that anyone was shown, with the call that showed it. */
export function statesShown({ history }: Evidence): { state: Json; intent: Intent; call: Call }[] {
  const sharing = groupBy(history.intents, keyOf);
  return history.calls.flatMap((call) =>
    [call.reply.data?.requests ?? call.reply.data].flat().flatMap((state: Json) => {
      const intents = sharing.get(`${state?.agent} ${state?.request_id}`) ?? [];
      const intent = intents.length === 1 ? intents[0] : intents.find(({ amount }) => `${amount}` === state.amount_wei);
      return intent && state.phase === 'broadcast' ? [{ state, intent, call }] : [];
    }),
  );
}

/** `confirmed` and `reverted` mean included, so a block must have shown it, if only for a while. */
function* verdictsWereSeen(evidence: Evidence): Generator<Violation> {
  const inclusions = groupBy(evidence.history.inclusions, ({ hash }) => hash);
  for (const { state, intent, call } of statesShown(evidence)) {
    if (state.status !== 'confirmed' && state.status !== 'reverted') continue;
    const ok = state.status === 'confirmed';
    const seen = evidence
      .signedFor(intent)
      .filter(({ role }) => role === 'payment' || !ok)
      .filter(({ hash, nonce }) => nonce === undefined || hash === state.tx_hash)
      .some(({ hash }) => inclusions.get(hash)?.some((one) => one.ok === ok && one.atMs < call.endMs));
    if (!seen) yield untrue(`${call.operation} said ${state.status}, which no block had shown`, intent);
  }
}

function* settledIsFinal(evidence: Evidence): Generator<Violation> {
  for (const { state, intent, call } of statesShown(evidence)) {
    const { status, settled, transactions } = state;
    const payment = evidence.paymentOf(intent);
    const said = `${call.operation} said ${status}`;
    // A request that ends before the owner or the signer leaves its id free for another try.
    const final =
      ['denied', 'expired'].includes(status) || (transactions?.length > 0 && (settled || status === 'failed'));
    if (!final) continue;
    if ((status === 'confirmed') !== Boolean(payment))
      yield untrue(`${said} for good, and the chain ${payment ? 'holds' : 'lacks'} the payment`, intent);
    if (!settled || intent.operation === 'x402' || transactions.length === 0) continue;
    const mined = evidence.landedFor(intent).map((landed) => landed.mined);
    const shown = transactions.map((step: Json) => `${step.tx_hash} in ${step.block_number}`).join();
    const fee = mined.reduce((sum, { feeWei }) => sum + feeWei, 0n);
    if (shown !== mined.map(({ hash, block }) => `${hash} in ${block}`).join() || state.fee_wei !== `${fee}`)
      yield untrue(`${said} with ${shown} for ${state.fee_wei} wei, unlike the chain (${fee} wei)`, intent);
  }
}

/** An agent that is told "no" will pay some other way, so nothing may be signed unless it asks again. */
function* failuresAreFailures(evidence: Evidence): Generator<Violation> {
  for (const intent of evidence.history.intents) {
    const signed = evidence.firstFor(intent);
    const writes = evidence.callsOf(intent).filter((call) => isWrite(call) && !wasLocked(call));
    if (signed && !writes.some(({ startMs }) => startMs < signed.atMs))
      yield untrue('it was signed though only previewed', intent);
    for (const call of writes) {
      const { ok, error, data } = call.reply;
      if (ok !== ['pending', 'confirmed'].includes(data?.status) && error !== 'idempotency_mismatch')
        yield untrue(`ok was ${ok} with the status ${data?.status}`, intent);
      const open = ok || ['outcome_unknown', 'approval_required'].includes(error);
      if (open || !signed || (data?.transactions?.length > 0 && over.includes(data.status))) continue;
      const again = writes.some((other) => other !== call && other.endMs > call.startMs);
      if (!again || signed.atMs < call.startMs) yield untrue(`it was answered ${error}, yet it was signed`, intent);
    }
  }
}

function* readsAreTrue(evidence: Evidence): Generator<Violation> {
  for (const call of evidence.history.calls) {
    const { operation, reply, intent, input, caller } = call;
    if (reply.error === 'internal_error' && reply.reason !== 'ledger-unwritable')
      yield untrue(`${operation} ended in ${reply.reason}: ${reply.message}`, intent);
    // The main account never runs out of anything.
    const empty = reply.data?.balances?.find(({ asset, balance_wei }: Json) => asset !== 'WETH' && balance_wei === '0');
    if (empty && input.account === 'main') yield untrue(`the balance of ${empty.asset} was given as 0`);
    const signed = intent && caller === intent.agent && evidence.firstFor(intent);
    if (reply.reason === 'no-such-request' && signed && signed.atMs < call.startMs)
      yield untrue(`${operation} did not know it after it was signed`, intent);
  }
}

export const truthful = [verdictsWereSeen, settledIsFinal, failuresAreFailures, readsAreTrue];
