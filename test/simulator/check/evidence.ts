// Ties each signature, and each transaction on the chain, to the request that it serves.
import { toEventSelector } from 'viem/utils';
import type { Mined } from './chain.ts';
import { type Call, groupBy, type History, type Intent, type Span } from './history.ts';
import { recogniseCutRepayments, recogniser, type Signed } from './recognise.ts';

/** A signature that the final chain holds. */
export interface Landed {
  signed: Signed;
  mined: Mined;
}

export type Evidence = ReturnType<typeof gather>;

const authorizationUsed = toEventSelector('AuthorizationUsed(address,bytes32)');

export const isWrite = ({ operation, input, intent }: Call) => operation === intent?.operation && input.broadcast;
export const wasLocked = ({ reply }: Call) => reply.reason === 'wallet-locked';

export function gather(history: History, chain: Mined[]) {
  const recognise = recogniser(history);
  const signed: Signed[] = Array.from(history.signatures.values(), (one) => ({ ...one, ...recognise(one) }));
  const transactions = signed.filter(({ nonce }) => nonce !== undefined);
  const slots = groupBy(transactions, ({ from, nonce }) => `${from} ${nonce}`);
  const byHash = new Map(signed.map((one) => [one.hash, one]));
  const calls = groupBy(history.calls, ({ intent }) => intent);
  const callsOf = (intent?: Intent) => (intent && calls.get(intent)) || [];

  recogniseCutRepayments(history, slots.values());
  // A cancellation says nothing of its request. What it replaced does, or else the reply that named it.
  const named = new Map(history.calls.map(({ reply, intent }) => [reply.data?.tx_hash, intent]));
  for (const rivals of slots.values()) {
    const intent = rivals.find((one) => one.intent)?.intent ?? rivals.map(({ hash }) => named.get(hash)).find(Boolean);
    for (const one of rivals) if (one.role === 'cancel') one.intent = intent;
  }

  const landed: Landed[] = chain.flatMap((mined) => {
    const used = mined.logs.find(({ topics }) => topics[0] === authorizationUsed)?.topics[2];
    const one = byHash.get(used ?? mined.hash);
    return one ? [{ signed: one, mined }] : [];
  });
  const paid = landed.filter(({ signed, mined }) => signed.role === 'payment' && mined.ok);
  const [signedBy, landedBy, paidBy] = [
    groupBy(signed, ({ intent }) => intent),
    groupBy(landed, ({ signed }) => signed.intent),
    groupBy(paid, ({ signed }) => signed.intent),
  ];

  return {
    history,
    chain,
    signed,
    slots,
    byHash,
    landed,
    paid,
    callsOf,
    signedFor: (intent?: Intent) => signedBy.get(intent) ?? [],
    landedFor: (intent?: Intent) => landedBy.get(intent) ?? [],
    paymentOf: (intent?: Intent) => paidBy.get(intent)?.[0],
    /** The first signature that could have made the payment. */
    firstFor: (intent: Intent) => signedBy.get(intent)?.find(({ role }) => role === 'payment'),

    /** A signature was made after the first call that was not turned away, and before the network saw it. */
    spanOf({ intent, atMs }: Signed): Span {
      const taken = callsOf(intent).filter((c) => isWrite(c) && !wasLocked(c) && c.reply.data?.status !== 'refused');
      return { fromMs: Math.min(atMs, ...taken.map(({ startMs }) => startMs)), untilMs: atMs };
    },
  };
}
