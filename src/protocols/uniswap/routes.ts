import { encodePacked, parseAbi } from 'viem/utils';
import type { ChainConfig } from '../../chain/config.ts';
import { Views } from '../../chain/multicall.ts';
import { unlessDeclined } from '../../chain/reads.ts';
import type { Rpc } from '../../chain/rpc.ts';
import type { Address, Hex } from '../../money/token.ts';

/** One pool, with its fee in millionths. */
export interface Hop {
  from: Address;
  to: Address;
  fee: number;
}

export interface Route {
  hops: Hop[];
  output: bigint;
}

const quoterAbi = parseAbi([
  'function quoteExactInput(bytes path, uint256 amountIn) returns (uint256, uint160[] sqrtPricesAfter, uint32[], uint256)',
]);

/** An empty pool of this tier takes the most gas to quote, so it comes last. */
const finestTier = 100;
const feeTiers = [500, 3000, 10_000, finestTier];
const maxHubs = 3;

/** Where a pool's price ends up when it runs dry before the order is filled. */
const priceBounds = [4295128740n, 1461446703485210103287273052203988822378723970341n];

export function encodePath(hops: Hop[]): Hex {
  return hops.reduce<Hex>(
    (path, { from, fee, to }, index) => encodePacked(['bytes', 'uint24', 'address'], [index ? path : from, fee, to]),
    '0x',
  );
}

/** The tokens that a two-hop route may pass through: WETH, then those pinned first. */
function hubsFor(chain: ChainConfig, ends: Address[]): Address[] {
  const { weth } = chain.contracts;
  const known = new Set([...(weth ? [weth] : []), ...chain.tokens.map(({ address }) => address)]);
  return [...known].filter((address) => !ends.includes(address)).slice(0, maxHubs);
}

const best = (routes: (Route | undefined)[]): Route | undefined =>
  routes.reduce((a, b) => ((b?.output ?? 0n) > (a?.output ?? 0n) ? b : a), undefined);

/** The best direct route, and the best two-hop one if that yields more; it also costs more gas. */
export async function findRoutes(
  rpc: Rpc,
  chain: ChainConfig,
  quoter: Address,
  { from, to, amount }: { from: Address; to: Address; amount: bigint },
): Promise<Route[]> {
  async function quote(views: Views, hops: Hop[]): Promise<Route | undefined> {
    const args = [encodePath(hops), amount] as const;
    const answer = await views.attempt({ address: quoter, abi: quoterAbi }, 'quoteExactInput', args);
    // What a dry pool leaves unswapped would stay in the router, for anyone to take.
    return answer && !answer[1].some((price) => priceBounds.includes(price)) ? { hops, output: answer[0] } : undefined;
  }
  // Each direct quote has a call to itself, so that one that eats all the gas cannot hide another.
  const direct = feeTiers.map((fee) => quote(new Views(rpc), [{ from, to, fee }]));
  const indirect = hubsFor(chain, [from, to]).flatMap((hub) => {
    const [coarse, fine] = [new Views(rpc), new Views(rpc)];
    return feeTiers.flatMap((first) =>
      feeTiers.map((second) =>
        quote(first === finestTier || second === finestTier ? fine : coarse, [
          { from, to: hub, fee: first },
          { from: hub, to, fee: second },
        ]),
      ),
    );
  });
  // An endpoint may give up on the costly quotes. That loses a route, but is no proof that there is none.
  let declined: unknown;
  const unlessCostly = (thrown: unknown): undefined => {
    declined = thrown;
    return unlessDeclined(thrown);
  };
  const routes = await Promise.all(
    [...direct, ...indirect].map((route, index) =>
      index < feeTiers.indexOf(finestTier) ? route : route.catch(unlessCostly),
    ),
  );
  if (declined && !best(routes)) throw declined;
  return [...new Set([best(routes.slice(0, direct.length)), best(routes)])].filter((route) => route !== undefined);
}
