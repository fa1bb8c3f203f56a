import { getAddress } from 'viem/utils';
import type { ChainConfig } from '../../chain/config.ts';
import { zeroAddress } from '../../money/address.ts';
import { maxUint256 } from '../../money/amount.ts';
import { invalid, LeashError } from '../../money/errors.ts';
import { quoted } from '../../money/text.ts';
import type { Address, Token } from '../../money/token.ts';
import type { Authorization } from '../protocol.ts';
import { badChallenge, type Challenge, envelopeFor, type Fields, fieldsOf } from './challenge.ts';

/** One way to pay that is well formed, on our chain and in a pinned token. `parcel` is not sealed yet. */
export type Offer = Authorization;

/** A signature holds its budget until it expires, and a seller may ask for years. */
const maxValidSeconds = 300;

/** Version 1 names networks in words. Any other chain goes by its name in the wallet. */
const version1Names: Record<number, string> = {
  1: 'ethereum',
  137: 'polygon',
  8453: 'base',
  43113: 'avalanche-fuji',
  43114: 'avalanche',
  80002: 'polygon-amoy',
  84532: 'base-sepolia',
  11155111: 'sepolia',
};

/** A seller's word reaches one of our sentences only if it is a mere name. */
const named = (value: unknown): string =>
  typeof value === 'string' && /^[\w:-]{1,24}$/.test(value) ? quoted(value) : 'something else';

export function isOnChain({ version }: Challenge, { network }: Fields, { id, name }: ChainConfig): boolean {
  return network === `eip155:${id}` || (version === 1 && network === (version1Names[id] ?? name));
}

function addressIn(value: unknown, field: string): Address {
  const address = typeof value === 'string' && /^0x[0-9a-fA-F]{40}$/.test(value) && getAddress(value.toLowerCase());
  if (!address || address === zeroAddress) throw badChallenge(`has no usable address as its ${field}`);
  return address;
}

function pinnedToken(address: Address, chain: ChainConfig): Token {
  const token = chain.tokens.find((pinned) => pinned.address === address);
  if (token) return token;
  const message = `The seller asks for the token at ${address}, which is not pinned on ${chain.name}. Tell the owner.`;
  throw new LeashError('policy_block', 'asset-not-in-policy', message);
}

function priceIn(value: unknown): bigint {
  const amount = typeof value === 'string' && /^[1-9]\d{0,77}$/.test(value) ? BigInt(value) : 0n;
  if (amount === 0n || amount > maxUint256) throw badChallenge('has a price that is not plain digits above zero');
  return amount;
}

export function readOffer(challenge: Challenge, fields: Fields, chain: ChainConfig): Offer {
  const { scheme, network, maxTimeoutSeconds: seconds } = fields;
  const { name, version, assetTransferMethod } = fieldsOf(fields.extra);
  if (!isOnChain(challenge, fields, chain)) {
    const advice = 'Name the chain with --chain, if the seller is listed there.';
    throw invalid('wrong-network', `The seller wants to be paid on ${named(network)}, not ${chain.name}. ${advice}`);
  }
  if (scheme !== 'exact') {
    throw invalid(
      'unsupported-scheme',
      `Leash pays only the scheme "exact", and the seller asks for ${named(scheme)}.`,
    );
  }
  if ((assetTransferMethod ?? 'eip3009') !== 'eip3009') {
    const message = `Leash pays only by EIP-3009, and the seller asks for ${named(assetTransferMethod)}.`;
    throw invalid('unsupported-transfer-method', message);
  }
  const token = pinnedToken(addressIn(fields.asset, 'asset'), chain);
  const to = addressIn(fields.payTo, 'payee');
  if (chain.tokens.some(({ address }) => address === to)) throw badChallenge('names a token contract as its payee');
  const amount = priceIn(challenge.version === 1 ? fields.maxAmountRequired : fields.amount);
  if (typeof seconds !== 'number' || seconds < 1) throw badChallenge('gives no time in which to pay');
  if (typeof name !== 'string' || typeof version !== 'string') throw badChallenge('names no signing domain');
  const validSeconds = Math.min(Math.floor(seconds), maxValidSeconds);
  return { token, to, amount, domain: { name, version }, validSeconds, parcel: envelopeFor(challenge, fields) };
}
