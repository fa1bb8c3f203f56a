// Ties each signature, and each transaction on the chain, to the request that it serves.
import { toEventSelector } from 'viem/utils';
import type { Mined } from './chain.ts';
import { type Call, groupBy, type History, type Intent, type Signature, type Span } from './history.ts';

export interface Signed extends Signature {
  intent?: Intent;
  /** `payment` does what was asked; `allowance` prepares for it; `cancel` takes its nonce. */
  role: 'payment' | 'allowance' | 'cancel';
}

/** A signature that the final chain holds. */
export interface Landed {
  signed: Signed;
  mined: Mined;
}

export type Evidence = ReturnType<typeof gather>;

const authorizationUsed = toEventSelector('AuthorizationUsed(address,bytes32)');
const aaveOperations: Record<string, string> = {
  '0x617ba037': 'aave_supply',
  '0x69328dec': 'aave_withdraw',
  '0xa415bcad': 'aave_borrow',
  '0x573ade81': 'aave_repay',
};

export const addressIn = (word = '') => `0x${word.slice(-40)}`;
const wordsOf = (data: string, skip: number) => data.slice(2 + skip * 2).match(/.{64}/g) ?? [];

function recogniser({ intents, contracts }: History) {
  const byAmount = new Map(intents.map((intent) => [intent.amount, intent]));
  const byPayee = new Map(intents.map((intent) => [intent.payee, intent]));
  const find = (amount: bigint | string | undefined, ...operations: string[]) => {
    const intent = byAmount.get(typeof amount === 'string' ? BigInt(`0x${amount}`) : (amount ?? -1n));
    return intent && operations.includes(intent.operation) ? intent : undefined;
  };
  const payment = (intent?: Intent, payee = intent?.payee) =>
    ({ role: 'payment', intent: intent?.payee === payee ? intent : undefined }) as const;

  return ({ from, to, value, data }: Signature): Pick<Signed, 'role' | 'intent'> => {
    if (data === undefined) return payment(find(value, 'x402'), to);
    if (data === '0x') return to === from && value === 0n ? { role: 'cancel' } : payment(find(value, 'send'), to);
    const [selector, [first, second, third]] = [data.slice(0, 10), wordsOf(data, 4)];
    if (to === contracts.pool) return payment(find(second, aaveOperations[selector] ?? ''));
    if (to === contracts.faucet) return payment(find(third, 'aave_faucet'));
    if (to === contracts.zeroEx) return payment(find(third, 'swap'));
    // The router's calls are nested one selector deep.
    if (to === contracts.router)
      return payment([value, ...wordsOf(data, 8)].map((amount) => find(amount, 'swap')).find(Boolean));
    if (selector === '0xa9059cbb') return payment(find(second, 'send'), addressIn(first));
    if (selector !== '0x095ea7b3') return payment();
    const spender = addressIn(first);
    if (BigInt(`0x${second}`) === 0n) return payment(byPayee.get(spender));
    if (![contracts.router, contracts.zeroEx, contracts.pool].includes(spender))
      return payment(find(second, 'approve_set'), spender);
    const prepared = find(second, 'swap', 'aave_supply', 'aave_repay');
    return prepared ? { role: 'allowance', intent: prepared } : payment(find(second, 'approve_set'));
  };
}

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
