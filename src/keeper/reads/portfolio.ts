import type { Input } from '../../catalog/operations.ts';
import type { Holdings, Result } from '../../catalog/results.ts';
import { assetsOf, type ChainConfig } from '../../chain/config.ts';
import { readPrice, usdValue } from '../../chain/prices.ts';
import { formatUsd, sum } from '../../money/amount.ts';
import { type Failure, raise, toFailure } from '../../money/errors.ts';
import type { Quantity } from '../../money/token.ts';
import { tokenOf } from '../../protocols/aave/position.ts';
import { inBothUnits } from '../../protocols/amounts.ts';
import type { StoredAccount } from '../../vault/contents.ts';
import { readEvenWithoutAave } from '../holdings.ts';
import type { Keeper } from '../keeper.ts';
import { logFault } from '../log.ts';
import { accountNamed, chainNamed, chainsInUse } from '../settings.ts';
import { positionsView } from './aave.ts';

interface Valuation {
  holdings: Holdings;
  /** Net of debts; absent when any part of it is unknown. */
  usd?: bigint;
  failure?: Failure;
}

const totalOf = (parts: (bigint | undefined)[]): bigint | undefined =>
  parts.every((part) => part !== undefined) ? sum(parts) : undefined;

async function valueChain(keeper: Keeper, chain: ChainConfig, account: StoredAccount): Promise<Valuation> {
  const priced = chain.testnet ? [] : assetsOf(chain);
  const [held, quotes] = await Promise.all([
    readEvenWithoutAave(keeper, chain, account.address),
    Promise.all(
      priced.map(async (token) => [token.address, await readPrice(keeper.rpc(chain), chain, token)] as const),
    ),
  ]);
  const { balances, position } = held;
  const prices = new Map(quotes);
  const worth = (quantity: Quantity): bigint | undefined => {
    const price = prices.get(quantity.token.address);
    if (quantity.amount === 0n && !chain.testnet) return 0n;
    return price && usdValue(quantity, price);
  };
  // The pool's own total covers only the deposits that are collateral.
  const idle = position?.holdings.filter(({ isCollateral }) => !isCollateral) ?? [];
  const usd = totalOf([
    ...balances.map(worth),
    ...idle.map((holding) => worth({ token: tokenOf(holding, chain), amount: holding.supplied })),
    position ? position.collateralUsd - position.debtUsd : 0n,
  ]);
  const assets = balances.map((quantity) => {
    const value = worth(quantity);
    const dollars = value === undefined ? null : formatUsd(value);
    return { asset: quantity.token.symbol, ...inBothUnits('balance', quantity), usd: dollars };
  });
  const aave = positionsView(keeper, { chain, account: account.name }, held);
  const silent = held.unreadable.join(', ');
  const error = silent ? `${silent} gave no balance, and is left out.` : undefined;
  return { holdings: { chain: chain.name, testnet: chain.testnet, error, assets, aave }, usd: error ? undefined : usd };
}

function unread({ name, testnet }: ChainConfig, thrown: unknown): Valuation {
  logFault(thrown);
  const failure = toFailure(thrown);
  return { holdings: { chain: name, testnet, error: failure.message, assets: [] }, failure };
}

export async function portfolio(keeper: Keeper, input: Input<'portfolio'>): Promise<Result<'portfolio'>> {
  const { settings } = keeper;
  const account = accountNamed(settings, input.account);
  const chains = input.chain === undefined ? chainsInUse(settings) : [chainNamed(settings, input.chain)];
  const valued = await Promise.all(
    chains.map((chain) => valueChain(keeper, chain, account).catch((thrown) => unread(chain, thrown))),
  );
  if (valued[0]?.failure && valued.every(({ failure }) => failure)) raise(valued[0].failure);
  const total = totalOf(valued.filter(({ holdings }) => !holdings.testnet).map(({ usd }) => usd));
  return {
    address: account.address,
    account: account.name,
    chains: valued.map(({ holdings }) => holdings),
    total_usd: total === undefined ? null : total < 0n ? `-${formatUsd(-total)}` : formatUsd(total),
  };
}
