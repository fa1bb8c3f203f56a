import { domainSeparator, parseAbi } from 'viem';
import { unlessReverted } from '../../chain/node-error.ts';
import { readContract } from '../../chain/reads.ts';
import type { Rpc } from '../../chain/rpc.ts';
import { zeroAddress } from '../../money/address.ts';
import { type Failure, invalid, isLeashError, raise, toFailure } from '../../money/errors.ts';
import type { Address, Hex, Token } from '../../money/token.ts';
import { amountDetails } from '../amounts.ts';
import type { PlanContext } from '../protocol.ts';
import { badChallenge, type Challenge } from './challenge.ts';
import { isOnChain, type Offer, readOffer } from './offer.ts';

export const eip3009Abi = parseAbi([
  'function DOMAIN_SEPARATOR() view returns (bytes32)',
  'function authorizationState(address authorizer, bytes32 nonce) view returns (bool)',
]);

type Market = Pick<PlanContext, 'chain' | 'rpc' | 'price'>;

/** Nothing for a token without EIP-3009, of which the chain could never say that an authorisation went unused. */
async function readDomain(rpc: Rpc, { address }: Token): Promise<Hex | undefined> {
  const contract = { address, abi: eip3009Abi };
  const answers = await Promise.all([
    readContract(rpc, contract, 'DOMAIN_SEPARATOR', []),
    readContract(rpc, contract, 'authorizationState', [zeroAddress, `0x${'0'.repeat(64)}`]),
  ]).catch((thrown) =>
    isLeashError(thrown) && thrown.reason === 'not-a-contract' ? undefined : unlessReverted(thrown),
  );
  return answers?.[0];
}

function domainFault({ token, domain }: Offer, chainId: number, real: Hex | undefined): Failure | undefined {
  if (!real) return invalid('token-lacks-eip3009', `The seller asks for ${token.symbol}, which has no EIP-3009.`);
  if (real === domainSeparator({ domain: { ...domain, chainId, verifyingContract: token.address } })) return undefined;
  return invalid('domain-mismatch', `The seller's signing domain is not ${token.symbol}'s own, so nothing was signed.`);
}

/** The offers that can be read, or else why the first on our chain cannot. */
export function offersIn(challenge: Challenge, chain: Market['chain']): Offer[] {
  const ours = challenge.accepts.filter((fields) => isOnChain(challenge, fields, chain));
  const offers: Offer[] = [];
  let fault: unknown;
  for (const fields of ours.length > 0 ? ours : challenge.accepts) {
    try {
      offers.push(readOffer(challenge, fields, chain));
    } catch (thrown) {
      fault ??= thrown;
    }
  }
  if (offers.length === 0) throw fault;
  return offers;
}

/** By dollars when there are several tokens and each has a price, and otherwise by whole tokens. */
async function cheapestFirst(offers: Offer[], { price }: Market): Promise<Offer[]> {
  const mixed = new Set(offers.map(({ token }) => token.address)).size > 1;
  const prices = mixed ? await Promise.all(offers.map(({ token }) => price(token))) : [];
  const costed = offers.map((offer, at) => {
    const each = (prices.every(Boolean) && prices[at]) || 1n;
    return { offer, cost: (offer.amount * each * 10n ** 78n) / 10n ** BigInt(offer.token.decimals) };
  });
  return costed.sort((a, b) => Number(a.cost - b.cost)).map(({ offer }) => offer);
}

/** The cheapest offer that `refusal` lets through and whose domain is the token's own. Else the cheapest one's fault. */
export async function chooseOffer(
  challenge: Challenge,
  market: Market,
  refusal: (offer: Offer) => Failure | undefined,
): Promise<Offer> {
  const { chain, rpc } = market;
  const domains = new Map<Address, Hex | undefined>();
  let first: Failure | undefined;
  for (const offer of await cheapestFirst(offersIn(challenge, chain), market)) {
    const { token, to, amount } = offer;
    const refused = refusal(offer);
    if (!refused && !domains.has(token.address)) domains.set(token.address, await readDomain(rpc, token));
    const fault = refused ?? domainFault(offer, chain.id, domains.get(token.address));
    if (!fault) return offer;
    const { error, reason, message, data } = fault;
    first ??= { error, reason, message, data: { to, ...amountDetails(token, amount), ...data } };
  }
  return raise(first ?? toFailure(badChallenge('lists no way to pay')));
}
