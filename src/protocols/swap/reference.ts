import { type ChainConfig, coinOf } from '../../chain/config.ts';
import { isNative, type Quantity, type Token } from '../../money/token.ts';
import type { PlanContext } from '../protocol.ts';
import type { Order } from './venue.ts';

/** What the price feeds, which no pool can sway, say of an order. */
export interface Reference {
  /** What the amount sold is worth in the token bought. A test network has no such price. */
  fairOutput?: bigint;
  /** A fee in the token bought, given what the order yields; 0 when nothing relates the two. */
  feeInOutput(feeWei: bigint, expected: bigint): bigint;
}

export const isCoinOrWrapped = (token: Token, chain: ChainConfig): boolean =>
  isNative(token) || token.address === chain.contracts.weth;

export async function readReference({ sell, buy }: Order, context: PlanContext): Promise<Reference> {
  const { chain } = context;
  const coin = coinOf(chain);
  const priceOf = (token: Token): Promise<bigint | undefined> =>
    context.price(isCoinOrWrapped(token, chain) ? coin : token);
  const [sellPrice, buyPrice, coinPrice] = chain.testnet ? [] : await Promise.all([sell.token, buy, coin].map(priceOf));
  const inOutput = ({ token, amount }: Quantity, price: bigint | undefined): bigint | undefined =>
    price && buyPrice && (amount * price * 10n ** BigInt(buy.decimals)) / (buyPrice * 10n ** BigInt(token.decimals));
  return {
    fairOutput: inOutput(sell, sellPrice),
    feeInOutput(feeWei, expected) {
      if (isCoinOrWrapped(buy, chain)) return feeWei;
      if (isCoinOrWrapped(sell.token, chain)) return (feeWei * expected) / sell.amount;
      return inOutput({ token: coin, amount: feeWei }, coinPrice) ?? 0n;
    },
  };
}
