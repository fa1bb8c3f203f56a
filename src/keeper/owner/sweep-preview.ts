import type { ChainConfig } from '../../chain/config.ts';
import { findToken } from '../../chain/config.ts';
import { formatAmount, formatUnits, smaller } from '../../money/amount.ts';
import { isNative, type Token } from '../../money/token.ts';
import type { Assets } from '../holdings.ts';
import { leftInAave, type Move } from './sweep-aave.ts';

export const unread = ({ unreadable }: Assets): string[] =>
  unreadable.map((name) => `${name} gave no balance, so anything held there stays.`);

/** What a sweep would do, worked out from the balances: its later requests cannot be simulated before the earlier. */
export function foresee(assets: Assets, chain: ChainConfig): { moves: Move[]; problems: string[] } {
  const { balances, position } = assets;
  const wallet = new Map(balances.map(({ token, amount }) => [token.address, amount]));
  const moves: Move[] = [];
  const problems = unread(assets);
  const add = (operation: Move['operation'], token: Token, amount: bigint): void => {
    if (amount > 0n) moves.push({ operation, token, amount: formatUnits(amount, token.decimals) });
  };
  for (const holding of position?.holdings ?? []) {
    const token = findToken(chain, holding.asset);
    if (!token) {
      problems.push(...leftInAave(holding, chain));
      continue;
    }
    const has = (wallet.get(token.address) ?? 0n) + holding.supplied;
    const repaid = smaller(holding.borrowed, has);
    add('aave_repay', token, repaid);
    add('aave_withdraw', token, holding.supplied);
    wallet.set(token.address, has - repaid);
    if (repaid < holding.borrowed) {
      const short = formatAmount(holding.borrowed - repaid, token);
      problems.push(`The wallet lacks ${short} to repay Aave, so that debt and the collateral behind it would stay.`);
    }
  }
  for (const { token } of balances.toReversed()) {
    const amount = wallet.get(token.address) ?? 0n;
    // The fees come out of the coin, so its amount is not known yet.
    if (isNative(token) && amount > 0n) moves.push({ operation: 'send', token });
    else add('send', token, amount);
  }
  const order = ['aave_repay', 'aave_withdraw', 'send'];
  return { moves: moves.toSorted((a, b) => order.indexOf(a.operation) - order.indexOf(b.operation)), problems };
}
