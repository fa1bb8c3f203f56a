// Once the faults stop, everything ends, and the books agree with the chain.
import { parseUnits } from 'viem/utils';
import { chargesOn } from './bounded.ts';
import type { Evidence } from './evidence.ts';
import { type Bucket, decimals, keyOf, type Violation } from './history.ts';

/** No call of the simulator's asks the keeper to wait anywhere near this long. */
export const longestCallMs = 90_000;

function* nothingLeft({ history: { end, intents, calls }, slots, landed }: Evidence): Generator<Violation> {
  for (const { settled, status, agent, request_id: id } of end.requests) {
    if (settled) continue;
    const intent = intents.find((one) => keyOf(one) === keyOf({ agent, id }));
    yield { promise: 'live', what: `it is still ${status} and unsettled`, intent };
  }
  const used = new Set(landed.map(({ mined }) => `${mined.from} ${mined.nonce}`));
  for (const [slot, [first]] of slots)
    if (!used.has(slot)) yield { promise: 'live', what: `nonce ${slot} was never mined`, intent: first?.intent };
  for (const { data, reason } of end.lastPayments)
    if (data?.status !== 'confirmed') yield { promise: 'live', what: `a last payment was ${data?.status}: ${reason}` };
  for (const { operation, startMs, endMs, intent } of calls)
    if (endMs - startMs >= longestCallMs) yield { promise: 'live', what: `${operation} was never answered`, intent };
}

/** Nobody else has the keys or touches the ledger, so the keeper has no cause to freeze itself or to stop. */
function* noFalseAlarm({ history: { end, faults, texts } }: Evidence): Generator<Violation> {
  for (const { type, data } of end.audit)
    if (type === 'frozen' && data.cause === 'tamper')
      yield { promise: 'live', what: `it froze itself: ${data.reason}` };
  if (faults.some(({ kind }) => kind === 'keeper stopped by itself'))
    yield { promise: 'live', what: `the keeper stopped by itself:\n${texts['keeper.log']?.slice(-2000)}` };
}

function* booksBalance(evidence: Evidence): Generator<Violation> {
  const charges = chargesOn(evidence);
  for (const { asset, agent, held, spent_total } of evidence.history.end.overview.budgets) {
    const pot = agent ? `${agent} ${asset}` : asset;
    if (held !== '0') yield { promise: 'live', what: `${held} of ${pot} is still held` };
    const own = charges.filter((charge) => charge.pot === pot);
    const [least, most] = [own.filter(({ doubtful }) => !doubtful), own].map((some) =>
      some.reduce((sum, { amount }) => sum + amount, 0n),
    ) as [bigint, bigint];
    // Each dollar value is rounded up.
    const rounding = asset === 'usd' ? BigInt(own.length) : 0n;
    const booked = parseUnits(spent_total, decimals[asset as Bucket]);
    if (booked < least || booked > most + rounding)
      yield { promise: 'truthful', what: `the ledger has ${booked} of ${pot} spent, and the chain ${least}` };
  }
}

export const live = [nothingLeft, noFalseAlarm, booksBalance];
