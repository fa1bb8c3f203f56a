// Promise 2: one request id moves money at most once.
import type { Evidence } from './evidence.ts';
import { groupBy, keyOf, type Violation } from './history.ts';

function* paidOnce({ paid }: Evidence): Generator<Violation> {
  for (const [key, payments] of groupBy(paid, ({ signed }) => signed.intent && keyOf(signed.intent))) {
    if (!key || payments.length === 1) continue;
    const what = `it was paid ${payments.length} times, in blocks ${payments.map(({ mined }) => mined.block)}`;
    yield { promise: 'exactly once', what, intent: payments[0]?.signed.intent };
  }
}

/** A second signature that did not land could have. */
function* signedOnce({ signed, slots }: Evidence): Generator<Violation> {
  for (const [key, all] of groupBy(
    signed,
    ({ intent, role }) => intent && role !== 'cancel' && `${keyOf(intent)} ${role}`,
  )) {
    const nonces = new Set(all.map(({ from, nonce, hash }) => `${from} ${nonce ?? hash}`));
    const what = `the same step was signed under the nonces ${[...nonces].join(', ')}`;
    if (key && nonces.size > 1) yield { promise: 'exactly once', what, intent: all[0]?.intent };
  }
  for (const [slot, rivals] of slots) {
    if (new Set(rivals.map(({ intent }) => intent)).size === 1) continue;
    yield { promise: 'exactly once', what: `nonce ${slot} was given to two requests`, intent: rivals[0]?.intent };
  }
}

export const once = [paidOnce, signedOnce];
