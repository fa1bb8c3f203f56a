import type { ChainConfig } from '../../chain/config.ts';
import { word } from '../../chain/erc20.ts';
import { isNative } from '../../money/token.ts';
import type { Call } from '../protocol.ts';
import { isCoinOrWrapped } from './reference.ts';
import type { Order } from './venue.ts';

/** Between the coin and its wrapped form no venue is needed: the token itself exchanges them one for one. */
export const isWrapping = ({ sell, buy }: Order, chain: ChainConfig): boolean =>
  isCoinOrWrapped(sell.token, chain) && isCoinOrWrapped(buy, chain);

/** WETH logs no transfer for a deposit, so a simulation cannot show that inflow. */
export function wrapCall({ sell, buy }: Order): Call {
  const { token, amount } = sell;
  return isNative(token)
    ? { label: 'wrap', to: buy.address, data: '0xd0e30db0', value: amount, outflows: [sell] }
    : {
        label: 'unwrap',
        to: token.address,
        data: `0x2e1a7d4d${word(amount)}`,
        outflows: [sell],
        inflows: [{ token: buy, amount }],
      };
}
