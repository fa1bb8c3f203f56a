import type { Details } from '../../catalog/payment.ts';
import type { ChainConfig } from '../../chain/config.ts';
import { moved } from '../../chain/erc20.ts';
import type { Log } from '../../chain/reads.ts';
import { revertString } from '../../chain/simulate.ts';
import type { Failure } from '../../money/errors.ts';
import { lookUp } from '../../money/text.ts';
import { type Address, type Hex, isNative } from '../../money/token.ts';
import { inBothUnits } from '../amounts.ts';
import type { Report } from '../protocol.ts';
import type { Order } from './venue.ts';
import { isWrapping } from './wrap.ts';

const priceMoved = ['price-moved', 'The price moved by more than the slippage allows. Ask for a new quote.'] as const;

/** Uniswap's revert strings, and the selector of 0x's `TooMuchSlippage`. */
const reverts: Record<string, readonly [reason: string, message: string]> = {
  'Too little received': priceMoved,
  '0x97a6f3b9': priceMoved,
  'Transaction too old': ['deadline-passed', 'The swap passed its deadline. Ask for a new quote.'],
  STF: ['token-refused', 'The token sold refused the transfer to the pool. Check the balance and the allowance.'],
  TF: ['token-refused', 'The token bought refused the transfer out of the pool.'],
  IIA: ['token-takes-fee', 'The token sold keeps a fee on transfer, which Uniswap V3 cannot take.'],
};

export function explainSwap(output: Hex): Failure | undefined {
  const known = lookUp(reverts, revertString(output) ?? output.slice(0, 10));
  return known && { error: 'simulation_reverted', reason: known[0], message: known[1] };
}

interface Mined {
  logs: Log[];
  wallet: Address;
  chain: ChainConfig;
  details: Details;
}

/** The coin itself leaves no log, but Uniswap's router passes on exactly the WETH that it got. */
function amountReceived(order: Order, { logs, wallet, chain, details }: Mined): bigint {
  const { weth, uniswapRouter } = chain.contracts;
  if (isWrapping(order, chain)) return order.sell.amount;
  if (!isNative(order.buy)) return moved(logs, order.buy.address, 'to', wallet);
  return details.via === 'uniswap-v3' && weth && uniswapRouter ? moved(logs, weth, 'to', uniswapRouter) : 0n;
}

export function reportSwap(order: Order, mined: Mined): Report {
  const { buy } = order;
  const amount = amountReceived(order, mined);
  if (amount > 0n) return { details: inBothUnits('received', { token: buy, amount }) };
  const minimum = `${mined.details.min_out} ${buy.symbol}`;
  return {
    warnings: [
      `The swap succeeded with a minimum of ${minimum}, but its logs do not show the exact amount. Check the balance; do not swap again.`,
    ],
  };
}
