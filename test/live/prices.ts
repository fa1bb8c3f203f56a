// The feeds and Uniswap, each against the other: a fresh feed for the wrong asset shows only that way.
import { assetsOf, type ChainConfig, coinOf, type Feed } from '../../src/chain/config.ts';
import { legsOf, readPrice, readRound, usdValue } from '../../src/chain/prices.ts';
import type { Rpc } from '../../src/chain/rpc.ts';
import { formatAmount, formatUsd } from '../../src/money/amount.ts';
import type { Address, Token } from '../../src/money/token.ts';
import { findRoutes } from '../../src/protocols/uniswap/routes.ts';
import { type Check, fail, ok, type Verdict, warn } from './report.ts';

const soldWei = 10n ** 16n;
/** Well over a pool's fee plus the drift that two feeds allow between updates. */
const maxGapPercent = 5;

async function checkPrice(rpc: Rpc, chain: ChainConfig, token: Token, feed: Feed): Promise<Verdict> {
  const describe = async (leg: Feed): Promise<string> =>
    `${Math.round((await readRound(rpc, leg)).ageSeconds)} s old (heartbeat ${leg.heartbeatSeconds} s)`;
  const [price, ages] = await Promise.all([readPrice(rpc, chain, token), Promise.all(legsOf(feed).map(describe))]);
  const age = ages.join(' and ');
  if (price) return ok(`${feed.address}  $${formatUsd(price)}, ${age}`);
  return (chain.testnet ? warn : fail)(`${feed.address}  gives no usable price; its answer is ${age}`);
}

async function checkQuote(
  rpc: Rpc,
  chain: ChainConfig,
  quoter: Address,
  from: Address,
  token: Token,
): Promise<Verdict> {
  const coin = coinOf(chain);
  const route = (await findRoutes(rpc, chain, quoter, { from, to: token.address, amount: soldWei })).at(-1);
  if (!route) return (chain.testnet ? warn : fail)(`Uniswap has no route from ${coin.symbol}`);
  const quote = `${formatAmount(soldWei, coin)} buys ${formatAmount(route.output, token)}`;
  if (chain.testnet) return ok(quote);
  const [coinPrice, price] = await Promise.all([coin, token].map((asset) => readPrice(rpc, chain, asset)));
  if (!coinPrice || !price) return warn(`${quote}, with no price to compare it to`);
  const given = usdValue({ token: coin, amount: soldWei }, coinPrice);
  const gapPercent = Math.abs(Number(usdValue({ token, amount: route.output }, price)) / Number(given) - 1) * 100;
  return (gapPercent <= maxGapPercent ? ok : fail)(`${quote}, ${gapPercent.toFixed(1)}% from the feeds`);
}

export function priceChecks(rpc: Rpc, chain: ChainConfig): Check[] {
  const { weth, uniswapQuoter } = chain.contracts;
  const prices = assetsOf(chain).flatMap((token): Check[] => {
    const feed = chain.feeds[token.symbol];
    return feed ? [[`price ${token.symbol}`, () => checkPrice(rpc, chain, token, feed)]] : [];
  });
  if (!weth || !uniswapQuoter) return prices;
  const quotes = chain.tokens
    .filter(({ address }) => address !== weth)
    .map((token): Check => [`quote ${token.symbol}`, () => checkQuote(rpc, chain, uniswapQuoter, weth, token)]);
  return [...prices, ...quotes];
}
