import type { HttpReply } from '../../chain/http.ts';
import { invalid, type LeashError } from '../../money/errors.ts';
import type { SignedAuthorization } from '../protocol.ts';

// The wire format of x402, versions 1 and 2. Nothing here trusts the seller: `offer.ts` checks each value.

export type Fields = Partial<Record<string, unknown>>;

export interface Challenge {
  version: 1 | 2;
  resource?: unknown;
  accepts: Fields[];
}

const maxOffers = 1024;
/** What is sent back travels in a header, and servers stop reading those at about 8 KB. */
const maxEchoLength = 5000;

export const fieldsOf = (value: unknown): Fields => (typeof value === 'object' && value !== null ? value : {});

export const badChallenge = (fault: string): LeashError =>
  invalid('bad-challenge', `The seller's 402 ${fault}, so nothing was signed.`);

function parse(text: string): Fields {
  try {
    return fieldsOf(JSON.parse(text.replace(/^\ufeff/, '')));
  } catch {
    throw badChallenge('is not an x402 challenge');
  }
}

/** Version 2 states its terms in a header, and version 1 in the body. */
export function decodeChallenge({ headers, body }: Pick<HttpReply, 'headers' | 'body'>): Challenge {
  const header = headers['payment-required'];
  const { x402Version, resource, accepts } = parse((header ? Buffer.from(String(header), 'base64') : body).toString());
  if (x402Version !== 1 && x402Version !== 2) throw badChallenge('is not of x402 version 1 or 2');
  if (!Array.isArray(accepts) || accepts.length === 0) throw badChallenge('lists no way to pay');
  if (accepts.length > maxOffers) throw badChallenge(`lists more than ${maxOffers} ways to pay`);
  return { version: x402Version, resource, accepts: accepts.map(fieldsOf) };
}

/** The payment message but for its signature. A version 2 seller wants its own offer back, unchanged. */
export function envelopeFor({ version, resource }: Challenge, accepted: Fields): string {
  const echo = version === 1 ? { scheme: accepted.scheme, network: accepted.network } : { resource, accepted };
  try {
    const text = JSON.stringify({ x402Version: version, ...echo });
    if (text.length <= maxEchoLength) return text;
  } catch {
    // Nested deeper than the stack.
  }
  throw badChallenge('has an offer too large to answer');
}

export function paymentHeader(envelope: string, signed: SignedAuthorization): Record<string, string> {
  const { from, to, amount, validAfter, validBefore, nonce, signature } = signed;
  const authorization = {
    from,
    to,
    value: `${amount}`,
    validAfter: `${validAfter}`,
    validBefore: `${validBefore}`,
    nonce,
  };
  const message = { ...parse(envelope), payload: { signature, authorization } } as Fields;
  const name = message.x402Version === 1 ? 'x-payment' : 'payment-signature';
  return { [name]: Buffer.from(JSON.stringify(message)).toString('base64') };
}
