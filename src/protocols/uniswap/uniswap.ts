import { encodeFunctionData, parseAbi } from 'viem/utils';
import { type ChainConfig, findToken } from '../../chain/config.ts';
import { formatAmount } from '../../money/amount.ts';
import { type Address, type Hex, isNative, type Token } from '../../money/token.ts';
import { usualLabels } from '../allowance/steps.ts';
import { noRoute, type Order, type Quote, type Venue } from '../swap/venue.ts';
import { readImpactBps } from './impact.ts';
import { encodePath, findRoutes, type Route } from './routes.ts';

const abi = parseAbi([
  'function multicall(uint256 deadline, bytes[] data) payable',
  'function exactInput((bytes path, address recipient, uint256 amountIn, uint256 amountOutMinimum)) payable',
  'function unwrapWETH9(uint256 amountMinimum, address recipient) payable',
  'function refundETH() payable',
]);

const deadlineSeconds = 20 * 60;
const gasPerHop = 180_000n;

/** As a swap's recipient, the router reads this as itself. `unwrapWETH9` would take it literally. */
const theRouter: Address = '0x0000000000000000000000000000000000000002';

function contractsOf({ name, contracts }: ChainConfig): { router: Address; quoter: Address; weth: Address } {
  const { uniswapRouter: router, uniswapQuoter: quoter, weth } = contracts;
  if (router && quoter && weth) return { router, quoter, weth };
  const fix = `leash chain set ${name} --contract uniswapRouter=… --contract uniswapQuoter=… --contract weth=…`;
  throw noRoute('protocol-not-on-chain', `Uniswap is not set up on ${name}. The owner can add it: \`${fix}\`.`);
}

/** The coin is wrapped and unwrapped within the one transaction, and nothing is left in the router. */
function routerCalls({ sell, buy }: Order, { hops }: Route, minimum: bigint, wallet: Address): Hex[] {
  const recipient = isNative(buy) ? theRouter : wallet;
  const swap = { path: encodePath(hops), recipient, amountIn: sell.amount, amountOutMinimum: minimum };
  const calls = [encodeFunctionData({ abi, functionName: 'exactInput', args: [swap] })];
  if (isNative(buy)) calls.push(encodeFunctionData({ abi, functionName: 'unwrapWETH9', args: [minimum, wallet] }));
  if (isNative(sell.token)) calls.push(encodeFunctionData({ abi, functionName: 'refundETH' }));
  return calls;
}

/** `USDC > WETH (0.05%) > WBTC (0.3%)` */
function describeRoute({ sell, buy }: Order, { hops }: Route, chain: ChainConfig): string {
  const nameOf = (address: Address, index: number): string =>
    index === hops.length - 1 ? buy.symbol : (findToken(chain, address)?.symbol ?? 'WETH');
  return [sell.token.symbol, ...hops.map(({ to, fee }, index) => `${nameOf(to, index)} (${fee / 10_000}%)`)].join(
    ' > ',
  );
}

export const uniswap: Venue = {
  name: 'uniswap-v3',
  labels: usualLabels,
  spender: ({ chain }) => contractsOf(chain).router,

  async quote(order, { rpc, chain, wallet, head }) {
    const { router, quoter, weth } = contractsOf(chain);
    const { sell, buy } = order;
    const pooled = (token: Token): Address => (isNative(token) ? weth : token.address);
    const [routes, { timeMs }] = await Promise.all([
      findRoutes(rpc, chain, quoter, { from: pooled(sell.token), to: pooled(buy), amount: sell.amount }),
      head(),
    ]);
    if (routes.length === 0) {
      const message = `No Uniswap pool on ${chain.name} gives any ${buy.symbol} for ${formatAmount(sell.amount, sell.token)}. Try another amount or pair.`;
      throw noRoute('no-pool', message);
    }
    const deadline = BigInt(Math.floor(Math.max(timeMs, Date.now()) / 1000) + deadlineSeconds);
    const { uniswapFactory } = chain.contracts;
    const toQuote = (route: Route): Quote => ({
      route: describeRoute(order, route, chain),
      expected: route.output,
      impactBps: uniswapFactory && (() => readImpactBps(rpc, uniswapFactory, route, sell.amount)),
      call: (minimum) => ({
        to: router,
        data: encodeFunctionData({
          abi,
          functionName: 'multicall',
          args: [deadline, routerCalls(order, route, minimum, wallet)],
        }),
        value: isNative(sell.token) ? sell.amount : 0n,
        gasGuess: gasPerHop * BigInt(route.hops.length),
      }),
    });
    return routes.map(toQuote);
  },
};
