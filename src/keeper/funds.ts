import { worstOf } from '../ledger/charges.ts';
import { type Outflow, type Request, type Step, statusOf } from '../ledger/request.ts';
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

function stillToLeave(request: Request, vantage: Vantage, withHold: boolean): Outflow[] {
  const outflows: Outflow[] = [];
  for (const step of request.steps) {
    if (isShown(step, vantage)) continue;
    outflows.push(...step.outflows);
    if (step.type === 'transaction') outflows.push({ token: nativeAddress, amount: worstOf(step.attempts) });
  }
  if (request.hold && withHold)
    outflows.push(...request.hold.outflows, { token: nativeAddress, amount: request.hold.worstFeeWei });
  return outflows;
}

export function byToken(outflows: Outflow[]): Map<Address, bigint> {
  const totals = new Map<Address, bigint>();
  for (const { token, amount } of outflows) totals.set(token, (totals.get(token) ?? 0n) + amount);
  return totals;
}

/**
 * What requests, other than the one at `exceptSeq`, may yet take from balances read at this vantage.
 * One that waits for the owner keeps nothing from `aave protect`: after a yes it is planned again.
 */
export function inFlight(
  keeper: Keeper,
  lane: Lane & Partial<Pick<Request, 'authority'>>,
  vantage: Vantage,
  exceptSeq = 0,
): Map<Address, bigint> {
  const others = unsettledIn(keeper, lane).filter(({ seq }) => seq !== exceptSeq);
  const holds = (request: Request): boolean =>
    lane.authority !== 'protect' || statusOf(request) !== 'awaiting_approval';
  return byToken(others.flatMap((request) => stillToLeave(request, vantage, holds(request))));
}
