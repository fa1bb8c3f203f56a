import type { Input } from '../../catalog/operations.ts';
import { type ChainConfig, coinOf } from '../../chain/config.ts';
import type { HttpReply } from '../../chain/http.ts';
import { formatAmount, normalDecimal, parseUnits } from '../../money/amount.ts';
import { type Failure, LeashError, raise, toFailure } from '../../money/errors.ts';
import { inert } from '../../money/text.ts';
import { amountDetails } from '../amounts.ts';
import type { Outline, Plan, PlanContext, Protocol } from '../protocol.ts';
import { decodeChallenge, paymentHeader } from './challenge.ts';
import { chooseOffer } from './choose.ts';
import type { Offer } from './offer.ts';
import { askUnpaid, isSuccess, replyOf } from './reply.ts';
import { ask, parseRequest, type SellerRequest, shownUrl } from './request.ts';

interface Purchase {
  origin: string;
  method: string;
  shownUrl: string;
  /** In whole tokens, of the one that the policy pays this seller in. */
  max?: string;
  /** The whole `SellerRequest`. */
  sealed: string;
}

/** The seller does the work before it answers, and hanging up early would lose what was paid for. */
const deliveryTimeoutMs = 120_000;

// There is no `repeatKey`: a paid API is called again and again on purpose.
function outline({ origin, method, shownUrl, max }: Purchase, chain: ChainConfig, offer?: Offer): Outline {
  const what = `a ${method} request to ${inert(origin)}`;
  const price = max ? `its price, if at most ${max},` : 'its price';
  return {
    kind: 'x402',
    description: offer
      ? `Pay ${formatAmount(offer.amount, offer.token)} to ${offer.to} on ${chain.name} for ${what}`
      : `Make ${what} and pay ${price} on ${chain.name}`,
    details: { url: shownUrl, ...(offer && { to: offer.to, ...amountDetails(offer.token, offer.amount) }) },
    facts: { x402: { origin, payTo: offer?.to }, spend: offer && { token: offer.token, amount: offer.amount } },
  };
}

const dealOf = ({ token, to }: Offer): string => `${token.address} ${to}`;

function refusalOf(purchase: Purchase, offer: Offer, context: PlanContext): Failure | undefined {
  const { token, amount } = offer;
  if (context.earlier?.deal && context.earlier.deal !== dealOf(offer)) {
    const message = 'The seller has changed its token or payee since this was asked for, so nothing was signed.';
    return { error: 'aborted', reason: 'terms-changed', message };
  }
  // `max` was typed before the token was known. Digits that the token lacks are dropped, which can only tighten it.
  const [whole = '', fraction = ''] = purchase.max?.split('.') ?? [];
  if (purchase.max && amount > parseUnits(`${whole}.${fraction.slice(0, token.decimals) || 0}`, token)) {
    const message = `The seller asks ${formatAmount(amount, token)}, more than the max of ${purchase.max}. Nothing was signed.`;
    return { error: 'aborted', reason: 'price-above-max', message };
  }
  return context.refusal(outline(purchase, context.chain, offer).facts);
}

async function firstReply(purchase: Purchase, context: PlanContext): Promise<HttpReply> {
  const mayAct = purchase.method !== 'GET';
  // A free request is done once it is sent, so the reads that could still fail it come first.
  if (mayAct) await context.available(coinOf(context.chain));
  try {
    return await askUnpaid(JSON.parse(context.unseal(purchase.sealed)));
  } catch (thrown) {
    if (!context.earlier) throw thrown;
    // The keeper is going on by itself. It repeats a GET that found no seller, and nothing else.
    const { error, reason, message } = toFailure(thrown);
    throw new LeashError(!mayAct && reason === 'seller-unreachable' ? error : 'aborted', reason, message);
  }
}

async function plan(purchase: Purchase, context: PlanContext): Promise<Plan> {
  const { chain, preview } = context;
  const unpriced = { ...outline(purchase, chain), calls: [], terms: {} };
  // The policy may have changed while the request waited.
  const refused = context.refusal(unpriced.facts);
  if (refused) raise(refused);
  if (preview && purchase.method !== 'GET') {
    const warning = `A preview does not send a ${purchase.method}, which the seller could act on, so the price is not known yet. The policy and max bound it.`;
    return { ...unpriced, warnings: [warning] };
  }

  const reply = await firstReply(purchase, context);
  if (isSuccess(reply)) {
    const description = `Make a ${purchase.method} request to ${inert(purchase.origin)}, which asks no payment`;
    return {
      ...unpriced,
      description,
      details: { ...unpriced.details, response: preview ? undefined : replyOf(reply) },
    };
  }
  const offer = await chooseOffer(decodeChallenge(reply), context, (candidate) => {
    const refusal = refusalOf(purchase, candidate, context);
    // The balance is wanted next, and can travel with the read of the token's domain.
    if (!refusal) context.available(candidate.token).catch(() => {});
    return refusal;
  });
  return {
    ...outline(purchase, chain, offer),
    calls: [],
    // The seller's offer can quote the URL, query and all.
    authorization: { ...offer, parcel: context.seal(offer.parcel) },
    terms: { pay: offer.amount, deal: dealOf(offer) },
  };
}

export const x402: Protocol<Input<'x402'>, Purchase> = {
  serial: false,
  outline,
  plan,

  resolve(input, { seal }) {
    const request = parseRequest(input);
    return {
      origin: new URL(request.url).origin,
      method: request.method,
      shownUrl: shownUrl(request),
      max: input.max && normalDecimal(input.max),
      sealed: seal(JSON.stringify(request)),
    };
  },

  async deliver({ sealed }, signed, unseal) {
    const request: SellerRequest = JSON.parse(unseal(sealed));
    const reply = await ask(request, deliveryTimeoutMs, paymentHeader(unseal(signed.parcel), signed));
    return typeof reply === 'string' ? undefined : replyOf(reply);
  },
};
