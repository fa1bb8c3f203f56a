import { isLeashError, LeashError } from '../../money/errors.ts';
import { isNative } from '../../money/token.ts';
import { type Allowance, readAllowance, stepsToCover } from '../allowance/steps.ts';
import type { Call, PlanContext, Rehearsal } from '../protocol.ts';
import { uniswap } from '../uniswap/uniswap.ts';
import { zeroEx } from '../zeroex/zeroex.ts';
import { afterSlippage, type Order, type Quote, type Venue, type VenueName } from './venue.ts';

export interface Swap extends Order {
  via: VenueName | 'auto';
  approve: boolean;
}

export interface Quoted {
  venue: Venue;
  quote: Quote;
  /** Absent for the chain's coin. */
  allowance?: Allowance;
}

export interface Offer extends Quoted {
  minimum: bigint;
  calls: Call[];
  rehearsal: Rehearsal;
  impactBps?: number;
}

/** A venue that drops out leaves its reason in `troubles`, and the others go on. */
export async function surviving<T>(attempts: Promise<T>[], troubles: LeashError[]): Promise<T[]> {
  const results: T[] = [];
  for (const attempt of await Promise.allSettled(attempts)) {
    if (attempt.status === 'fulfilled') results.push(attempt.value);
    else if (isLeashError(attempt.reason)) troubles.push(attempt.reason);
    else throw attempt.reason;
  }
  // "No route" is said only when no venue had any other trouble.
  if (results.length === 0)
    throw troubles.findLast(({ error }) => error === 'insufficient_allowance') ?? telling(troubles);
  return results;
}

const telling = (troubles: LeashError[]): unknown => troubles.find(({ error }) => error !== 'no_route') ?? troubles[0];

export function venuesFor({ via }: Swap, context: PlanContext): Venue[] {
  const all = [uniswap, zeroEx];
  const approved = all.filter(({ labels }) => context.done.some((step) => Object.values(labels).includes(step)));
  if (approved.length > 0) return approved;
  if (via !== 'auto') return all.filter(({ name }) => name === via);
  const allowed = all.filter(({ name }) => context.mayUse(name));
  const hasZeroEx = context.config['0x-key'] && context.chain.contracts.zeroExAllowanceHolder;
  // With none allowed any more, the plan names Uniswap and the policy refuses it.
  return hasZeroEx && allowed.length > 0 ? allowed : [allowed[0] ?? uniswap];
}

export async function askVenue(venue: Venue, swap: Swap, context: PlanContext): Promise<Quoted[]> {
  const { token } = swap.sell;
  const spender = venue.spender(context);
  const [quotes, allowance] = await Promise.all([
    venue.quote(swap, context),
    isNative(token) ? undefined : readAllowance(context, token, spender),
  ]);
  return quotes.map((quote) => ({ venue, quote, allowance }));
}

/** An earlier plan's minimum stays for as long as the quote still meets it. */
function minimumOf({ expected }: Quote, { slippageBps }: Swap, { earlier }: PlanContext): bigint {
  const minimum = afterSlippage(expected, slippageBps);
  const promised = earlier?.receive ?? 0n;
  return minimum < promised && promised <= expected ? promised : minimum;
}

export async function makeOffer(quoted: Quoted, swap: Swap, context: PlanContext): Promise<Offer> {
  const { venue, quote, allowance } = quoted;
  const minimum = minimumOf(quote, swap, context);
  const need = { protocol: venue.name, least: swap.sell.amount, mayApprove: swap.approve, labels: venue.labels };
  const trade: Call = {
    ...quote.call(minimum),
    label: 'swap',
    outflows: [swap.sell],
    inflows: [{ token: swap.buy, amount: minimum }],
    allowance: allowance && { token: allowance.token.address, spender: allowance.spender },
    // The price may cross more ticks by the time that it lands.
    spareGas: 60_000n,
  };
  const calls = [...(allowance ? stepsToCover(allowance, need, context) : []), trade];
  const [rehearsal, impactBps] = await Promise.all([context.rehearse(calls), quote.impactBps?.()]);
  if (trade.foreign && !rehearsal.results && !rehearsal.failed) {
    const message = `A quote from ${venue.name} is signed only after a traced simulation, and the endpoint for ${context.chain.name} has no eth_simulateV1. Use --via uniswap-v3, or another endpoint.`;
    throw new LeashError('rpc_error', 'cannot-simulate', message);
  }
  return { ...quoted, minimum, calls, rehearsal, impactBps };
}

/** One that works before one that does not, then one that keeps the earlier terms, then the most after fees. */
export function bestOffer(offers: Offer[], feeInOutput: (wei: bigint, offer: Offer) => bigint, promised = 0n): Offer {
  const rank = ({ rehearsal, minimum }: Offer): number => (rehearsal.failed ? 0 : 2) + (minimum >= promised ? 1 : 0);
  const net = (offer: Offer): bigint => offer.quote.expected - feeInOutput(offer.rehearsal.fee.expectedWei, offer);
  return offers.reduce((best, offer) => ((rank(offer) - rank(best) || net(offer) - net(best)) > 0 ? offer : best));
}
