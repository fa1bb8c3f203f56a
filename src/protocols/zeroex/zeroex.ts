import { parseAbi } from 'viem/utils';
import { Views } from '../../chain/multicall.ts';
import type { Rpc } from '../../chain/rpc.ts';
import type { Address } from '../../money/token.ts';
import type { PlanContext } from '../protocol.ts';
import { noRoute, type Venue } from '../swap/venue.ts';
import { fetchQuote } from './api.ts';
import { checkCalldata } from './calldata.ts';

const registryAbi = parseAbi([
  'function ownerOf(uint256 feature) view returns (address)',
  'function prev(uint128 feature) view returns (address)',
]);

/** The registry's number for Settlers that the taker calls itself. */
const takerSubmitted = 2n;

function contractsOf({ chain, config }: PlanContext): { allowanceHolder: Address; registry: Address } {
  const { zeroExAllowanceHolder: allowanceHolder, zeroExRegistry: registry } = chain.contracts;
  if (!allowanceHolder || !registry) {
    throw noRoute('protocol-not-on-chain', `0x does not serve ${chain.name}. Use --via uniswap-v3.`);
  }
  if (!config['0x-key']) {
    throw noRoute('no-0x-key', '0x needs an API key. The owner sets one with `leash config set 0x-key`.');
  }
  return { allowanceHolder, registry };
}

/** During a rollout the API still names the Settler before the present one. */
async function readSettlers(rpc: Rpc, address: Address): Promise<Address[]> {
  const views = new Views(rpc);
  const [present, previous] = await Promise.all([
    views.attempt({ address, abi: registryAbi }, 'ownerOf', [takerSubmitted]),
    views.attempt({ address, abi: registryAbi }, 'prev', [takerSubmitted]),
  ]);
  if (!present) throw noRoute('0x-paused', '0x has paused its contracts. Use --via uniswap-v3.');
  return [present, previous ?? present].filter((settler) => BigInt(settler) !== 0n);
}

export const zeroEx: Venue = {
  name: '0x',
  labels: { reset: 'reset-allowance-0x', approve: 'approve-0x' },
  spender: (context) => contractsOf(context).allowanceHolder,

  async quote(order, context) {
    const { allowanceHolder, registry } = contractsOf(context);
    const [quote, settlers] = await Promise.all([fetchQuote(order, context), readSettlers(context.rpc, registry)]);
    const encode = checkCalldata(quote, { order, wallet: context.wallet, allowanceHolder, settlers });
    const { value } = quote.transaction;
    return [
      {
        route: `${order.sell.token.symbol} > ${order.buy.symbol} (${quote.sources.join(', ') || '0x'})`,
        expected: quote.buyAmount,
        call: (minimum) => ({ to: allowanceHolder, data: encode(minimum), value, foreign: true, gasGuess: 500_000n }),
      },
    ];
  },
};
