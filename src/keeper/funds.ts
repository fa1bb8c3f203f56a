import { worstOf } from '../ledger/charges.ts';
import type { Outflow, Request, Step } from '../ledger/request.ts';
import { type Address, nativeAddress } from '../money/token.ts';
import type { Keeper } from './keeper.ts';
import { type Lane, unsettledIn } from './nonces.ts';

/** How far an endpoint had got when it gave a balance. The nonce is read first, so any doubt counts twice. */
export interface Vantage {
  nonce: number;
  block: number;
}

/** Whether a balance read from this vantage already shows the step. */
export function isShown(step: Step, { nonce, block }: Vantage): boolean {
  return step.type === 'transaction' ? step.nonce < nonce : (step.outcome?.block ?? Number.POSITIVE_INFINITY) <= block;
}

function stillToLeave(request: Request, vantage: Vantage): Outflow[] {
  const outflows: Outflow[] = [];
  for (const step of request.steps) {
    if (isShown(step, vantage)) continue;
    outflows.push(...step.outflows);
    if (step.type === 'transaction') outflows.push({ token: nativeAddress, amount: worstOf(step.attempts) });
  }
  if (request.hold) outflows.push(...request.hold.outflows, { token: nativeAddress, amount: request.hold.worstFeeWei });
  return outflows;
}

export function byToken(outflows: Outflow[]): Map<Address, bigint> {
  const totals = new Map<Address, bigint>();
  for (const { token, amount } of outflows) totals.set(token, (totals.get(token) ?? 0n) + amount);
  return totals;
}

/** What requests, other than the one at `exceptSeq`, may yet take from balances read at this vantage. */
export function inFlight(keeper: Keeper, lane: Lane, vantage: Vantage, exceptSeq = 0): Map<Address, bigint> {
  const others = unsettledIn(keeper, lane).filter(({ seq }) => seq !== exceptSeq);
  return byToken(others.flatMap((request) => stillToLeave(request, vantage)));
}
