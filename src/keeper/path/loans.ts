import { type Request, type TransactionStep, transactionsOf } from '../../ledger/request.ts';
import { sum } from '../../money/amount.ts';
import { LeashError } from '../../money/errors.ts';
import type { Keeper } from '../keeper.ts';
import { unsettledIn } from '../nonces.ts';
import { protocolOf } from './order.ts';

// A loan is judged on a position whose latest changes are not safe yet. These checks keep a reorganisation from
// leaving it on a worse one.

const changesPosition = ({ terms }: Request): boolean => terms?.debtUsd !== undefined;
const isSigned = ({ steps }: Request): boolean => steps.at(-1)?.last === true;

/** It has not gone through, or has a cancellation for a rival, so another branch may well end it another way. */
function isUndecided(request: Request): boolean {
  const step = transactionsOf(request).at(-1);
  return step?.outcome?.status !== 'confirmed' || step.attempts.some(({ cancels }) => cancels);
}

/** Debt that the chain may not show and may yet hold: repayments that are not safe, and loans that can still land. */
export function doubtfulDebtUsd(keeper: Keeper, { chainId }: Request): bigint {
  const signed = keeper.ledger.unsettled().filter((other) => other.chainId === chainId && isSigned(other));
  return sum(
    signed.map((other) => {
      const change = other.terms?.debtUsd ?? 0n;
      return change < 0n ? -change : change > 0n && isUndecided(other) ? change : 0n;
    }),
  );
}

/** There is no one health factor to judge while an earlier change to the position is undecided. */
export function refuseUndecidedPosition(keeper: Keeper, request: Request): void {
  if (request.preview || request.authority !== 'agent') return;
  if (!unsettledIn(keeper, request).some((other) => changesPosition(other) && isSigned(other) && isUndecided(other)))
    return;
  const message = `An earlier Aave request of ${request.account} reverted, was cancelled or left its block, and can still end another way. Repeat this, with the same id, once that one is settled.`;
  throw new LeashError('rpc_error', 'account-busy', message);
}

/** Such requests go one at a time, so one is in flight beneath a later one only after a reorganisation. */
export function refuseUndermining(keeper: Keeper, request: Request, { nonce }: TransactionStep): void {
  const isLater = (other: Request): boolean => (transactionsOf(other).at(-1)?.nonce ?? nonce + 1) > nonce;
  if (!protocolOf(request).serial) return;
  if (!unsettledIn(keeper, request).some((other) => changesPosition(other) && isLater(other))) return;
  const message =
    'A later Aave request was judged with this one in a block, so only the owner can cancel it. It can be sped up.';
  throw new LeashError('policy_block', 'loan-rests-on-it', message);
}
