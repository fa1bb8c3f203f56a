// Tells from signed bytes which request they serve: no two requests have the same amount.
import type { History, Intent, Json, Signature } from './history.ts';

export interface Signed extends Signature {
  intent?: Intent;
  /** `payment` does what was asked; `allowance` prepares for it; `cancel` takes its nonce. */
  role: 'payment' | 'allowance' | 'cancel';
}

const [transfer, approve] = ['0xa9059cbb', '0x095ea7b3'];
const aaveOperations: Record<string, string> = {
  '0x617ba037': 'aave_supply',
  '0x69328dec': 'aave_withdraw',
  '0xa415bcad': 'aave_borrow',
  '0x573ade81': 'aave_repay',
};

export const addressIn = (word = '') => `0x${word.slice(-40)}`;
const wordsOf = (data: string, skip: number) => data.slice(2 + skip * 2).match(/.{64}/g) ?? [];

export function recogniser({ intents, contracts }: History) {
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
    if (selector === transfer) return payment(find(second, 'send'), addressIn(first));
    if (selector !== approve) return payment();
    const spender = addressIn(first);
    if (BigInt(`0x${second}`) === 0n) return payment(byPayee.get(spender));
    if (![contracts.router, contracts.zeroEx, contracts.pool].includes(spender))
      return payment(find(second, 'approve_set'), spender);
    const prepared = find(second, 'swap', 'aave_supply', 'aave_repay');
    return prepared ? { role: 'allowance', intent: prepared } : payment(find(second, 'approve_set'));
  };
}

/** A repayment of more than the debt is cut down to it. That loses its amount, so the ledger has to name it. */
export function recogniseCutRepayments({ intents, contracts, end }: History, slots: Iterable<Signed[]>): void {
  for (const rivals of slots) {
    for (const one of rivals.filter(({ intent, role }) => !intent && role === 'payment')) {
      const [first, second = '0'] = wordsOf(one.data ?? '', 4);
      const repays = one.to === contracts.pool && aaveOperations[one.data?.slice(0, 10) ?? ''] === 'aave_repay';
      if (!repays && !(one.data?.startsWith(approve) && addressIn(first) === contracts.pool)) continue;
      const listed = end.requests.find(({ transactions }) =>
        transactions.some(({ tx_hash }: Json) => rivals.some(({ hash }) => hash === tx_hash)),
      );
      one.role = repays ? 'payment' : 'allowance';
      one.intent = intents.find(
        ({ agent, id, operation, amount }) =>
          operation === 'aave_repay' &&
          agent === listed?.agent &&
          id === listed.request_id &&
          BigInt(`0x${second}`) < amount,
      );
    }
  }
}
