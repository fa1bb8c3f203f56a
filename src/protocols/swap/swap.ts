import type { Input } from '../../catalog/operations.ts';
import type { Details } from '../../catalog/payment.ts';
import { type ChainConfig, resolveToken } from '../../chain/config.ts';
import { formatAmount, parseAmount } from '../../money/amount.ts';
import { invalid, type LeashError } from '../../money/errors.ts';
import { requireFunds } from '../allowance/steps.ts';
import { amountDetails, inBothUnits } from '../amounts.ts';
import type { Outline, Plan, PlanContext, Protocol } from '../protocol.ts';
import { askVenue, bestOffer, makeOffer, type Offer, type Swap, surviving, venuesFor } from './offers.ts';
import { explainSwap, reportSwap } from './outcome.ts';
import { readReference } from './reference.ts';
import { shortfallBps } from './venue.ts';
import { isWrapping, wrapCall } from './wrap.ts';

const defaultSlippageBps = 50;

function outline(swap: Swap, chain: ChainConfig): Outline {
  const { sell, buy, via } = swap;
  const wrapping = isWrapping(swap, chain);
  const venues = via === 'auto' ? ['uniswap-v3', '0x'] : [via];
  const slippageBps = wrapping ? 0 : swap.slippageBps;
  return {
    kind: 'swap',
    description: `Swap ${formatAmount(sell.amount, sell.token)} for ${buy.symbol} on ${chain.name}`,
    details: { ...amountDetails(sell.token, sell.amount), buy_token: buy.symbol, slippage_bps: slippageBps },
    facts: { spend: sell, touches: [buy], oneOfContracts: wrapping ? [] : venues, swap: { slippageBps } },
  };
}

const outputs = ({ buy: token }: Swap, expected: bigint, minimum: bigint): Details => ({
  ...inBothUnits('expected_out', { token, amount: expected }),
  ...inBothUnits('min_out', { token, amount: minimum }),
});

function planWrapping(swap: Swap, chain: ChainConfig): Plan {
  const { token, amount } = swap.sell;
  const outlined = outline(swap, chain);
  const route = `${token.symbol} > ${swap.buy.symbol} (one for one)`;
  return {
    ...outlined,
    details: { ...outlined.details, ...outputs(swap, amount, amount), route, price_impact_bps: 0, loss_bps: 0 },
    facts: { ...outlined.facts, swap: { slippageBps: 0, lossBps: 0 } },
    calls: [wrapCall(swap)],
    terms: { pay: amount, receive: amount },
  };
}

function planOf(swap: Swap, offer: Offer, fairOutput: bigint | undefined, chain: ChainConfig): Plan {
  const { sell, buy, slippageBps } = swap;
  const { venue, quote, minimum, calls } = offer;
  const against = (output: bigint): number | undefined =>
    fairOutput === undefined ? undefined : shortfallBps(output, fairOutput);
  const lossBps = against(minimum);
  const { kind, details, facts } = outline(swap, chain);
  const why = chain.testnet ? 'A test network has no reference price' : 'There is no reference price for this pair';
  return {
    kind,
    description: `Swap ${formatAmount(sell.amount, sell.token)} for at least ${formatAmount(minimum, buy)} through ${venue.name} on ${chain.name}`,
    details: {
      ...details,
      via: venue.name,
      route: quote.route,
      ...outputs(swap, quote.expected, minimum),
      price_impact_bps: offer.impactBps ?? against(quote.expected),
      loss_bps: lossBps ?? null,
    },
    facts: {
      ...facts,
      contracts: [venue.name],
      swap: { slippageBps, lossBps: lossBps ?? (chain.testnet ? undefined : 'unknown') },
    },
    calls,
    terms: { pay: sell.amount, receive: minimum },
    warnings: lossBps === undefined ? [`${why}, so the quote was not checked against one.`] : [],
  };
}

/** One round trip asks every venue, and a second rehearses every quote. */
async function planTrade(swap: Swap, context: PlanContext): Promise<Plan> {
  const troubles: LeashError[] = [];
  const asked = venuesFor(swap, context).map((venue) => askVenue(venue, swap, context));
  const [quotes, reference, available] = await Promise.all([
    surviving(asked, troubles),
    readReference(swap, context),
    context.available(swap.sell.token),
    // The keeper values what is sold, and would otherwise ask in a third round trip.
    context.price(swap.sell.token),
  ]);
  requireFunds(swap.sell.token, swap.sell.amount, available);
  // The best comes last, so that a missing allowance is asked for at the best venue.
  const ascending = quotes.flat().toSorted((a, b) => Number(a.quote.expected - b.quote.expected));
  const offers = await surviving(
    ascending.map((quoted) => makeOffer(quoted, swap, context)),
    troubles,
  );
  const feeInOutput = (feeWei: bigint, { quote }: Offer): bigint => reference.feeInOutput(feeWei, quote.expected);
  const plan = planOf(
    swap,
    bestOffer(offers, feeInOutput, context.earlier?.receive),
    reference.fairOutput,
    context.chain,
  );
  const leftOut = new Set(troubles.map(({ message }) => `A venue was left out. ${message}`));
  return { ...plan, warnings: [...(plan.warnings ?? []), ...leftOut] };
}

export const swap: Protocol<Input<'swap'>, Swap> = {
  serial: true,
  outline,
  explain: explainSwap,
  report: reportSwap,

  resolve(input, { chain }) {
    const token = resolveToken(chain, input.from);
    const buy = resolveToken(chain, input.to);
    if (token.address === buy.address) throw invalid('same-token', `Both sides are ${buy.symbol}. Name two tokens.`);
    return {
      sell: { token, amount: parseAmount(input.amount, token) },
      buy,
      slippageBps: input.slippage_bps ?? defaultSlippageBps,
      via: input.via ?? 'auto',
      approve: input.approve ?? false,
    };
  },

  plan: async (intent, context) =>
    isWrapping(intent, context.chain) ? planWrapping(intent, context.chain) : planTrade(intent, context),
};
