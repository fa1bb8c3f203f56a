import type { OwnerInput } from '../../catalog/owner-operations.ts';
import type { OwnerResults } from '../../catalog/owner-results.ts';
import { type ChainConfig, findToken } from '../../chain/config.ts';
import { readPrice } from '../../chain/prices.ts';
import { formatUnits } from '../../money/amount.ts';
import { type Failure, invalid, LeashError, raise, toFailure } from '../../money/errors.ts';
import { lookUp } from '../../money/text.ts';
import type { Token } from '../../money/token.ts';
import { block } from '../../policy/case.ts';
import { setInPolicy } from '../../policy/edit.ts';
import { limitUnits, mayLeave } from '../../policy/limits.ts';
import type { Policy, Seller } from '../../policy/policy.ts';
import { decodeChallenge } from '../../protocols/x402/challenge.ts';
import { chooseOffer } from '../../protocols/x402/choose.ts';
import type { Offer } from '../../protocols/x402/offer.ts';
import { askUnpaid, isSuccess } from '../../protocols/x402/reply.ts';
import { parseRequest, type SellerRequest } from '../../protocols/x402/request.ts';
import type { Keeper } from '../keeper.ts';
import { chainNamed } from '../settings.ts';
import { editPolicy } from './policy.ts';

/** Why an offer could never be paid, even with its seller listed. */
function unpayable(policy: Policy | undefined, chain: ChainConfig, { to, token }: Offer): Failure | undefined {
  if (policy?.blocked.includes(to)) return block('recipient-blocked', `The seller is paid at ${to}, which is blocked.`);
  if (!policy || mayLeave(policy, chain, 'owner', token)) return undefined;
  const message = `The seller asks for ${token.symbol}, which has no limits on ${chain.name}.`;
  return block('asset-not-in-policy', `${message} Set them with \`leash policy edit\` first.`);
}

async function readTerms(keeper: Keeper, chain: ChainConfig, request: SellerRequest): Promise<Offer> {
  const reply = await askUnpaid(request).catch((thrown) => {
    // A preview takes no passphrase, so it must not be a way to read whatever the keeper can reach.
    return raise({ ...toFailure(thrown), data: undefined });
  });
  if (isSuccess(reply))
    throw invalid('nothing-to-pay', 'That URL asks no payment. Name one that the seller charges for.');
  const rpc = keeper.rpc(chain);
  const market = { chain, rpc, price: (token: Token) => readPrice(rpc, chain, token) };
  return chooseOffer(decodeChallenge(reply), market, (offer) => unpayable(keeper.settings.policy, chain, offer));
}

/** Allowing a seller's cheaper resource must not shut out its dearer ones. */
function limitFor(listed: Seller | undefined, chain: ChainConfig, { to, token, amount }: Offer): string {
  const price = formatUnits(amount, token.decimals);
  if (listed?.payTo !== to || findToken(chain, listed.token)?.address !== token.address) return price;
  if (listed.perPayment === null) return 'unlimited';
  return limitUnits(listed.perPayment, token.decimals) > amount ? listed.perPayment : price;
}

export async function allowSeller(
  keeper: Keeper,
  input: OwnerInput<'x402_allow'>,
): Promise<OwnerResults['x402_allow']> {
  const chain = chainNamed(keeper.settings, input.chain);
  const request = parseRequest(input);
  const { origin } = new URL(request.url);
  const offer = await readTerms(keeper, chain, request);
  const { to, token, amount } = offer;
  const terms = [origin, chain.id, token.address, to, amount].join(' ');
  if (!input.preview && input.terms !== terms) {
    const message = "The seller's terms are not the ones that were shown, so nothing changed. Look at them again.";
    throw new LeashError('aborted', 'terms-changed', message);
  }
  const listed = lookUp(lookUp(keeper.settings.policy?.chains, chain.name)?.x402, origin);
  const entry = `{ payTo: "${to}", token: "${token.symbol}", perPayment: ${limitFor(listed, chain, offer)} }`;
  const edit = (text: string): string => setInPolicy(text, ['chains', chain.name, 'x402', origin], entry);
  const change = editPolicy(keeper, 'x402_allow', edit, input.preview);
  return { ...change, origin, pay_to: to, token: token.symbol, price: formatUnits(amount, token.decimals), terms };
}
