import { type ChainConfig, findToken } from '../../chain/config.ts';
import type { Rpc } from '../../chain/rpc.ts';
import { formatAmount, formatUnits } from '../../money/amount.ts';
import type { Token } from '../../money/token.ts';
import { mostToWithdraw } from '../../protocols/aave/health.ts';
import { type Holding, type Position, tokenOf, withInterestMargin } from '../../protocols/aave/position.ts';
import type { Funds } from '../../protocols/aave/rescue.ts';
import { readRisk } from '../../protocols/aave/risk.ts';

/** One request of a sweep. */
export interface Move {
  operation: 'aave_repay' | 'aave_withdraw' | 'send';
  token: Token;
  /** Absent for all of it. */
  amount?: string;
}

/** A loan that cannot be repaid keeps this much collateral behind it, rather than be left to liquidation. */
const safeHealthFactor = 2n * 10n ** 18n;

const moveOf = (operation: Move['operation'], token: Token, part?: bigint): Move => ({
  operation,
  token,
  amount: part === undefined ? part : formatUnits(part, token.decimals),
});

/** What can be repaid and withdrawn as things stand, repayments first. Each changes what the next can be. */
export async function closingMoves(rpc: Rpc, chain: ChainConfig, position: Position, funds: Funds): Promise<Move[]> {
  const pinned = position.holdings.filter(({ asset }) => findToken(chain, asset));
  const repayments = pinned.flatMap((holding) => {
    const available = funds.get(holding.asset) ?? 0n;
    if (holding.borrowed === 0n || available === 0n) return [];
    const enough = available >= withInterestMargin(holding.borrowed);
    return moveOf('aave_repay', tokenOf(holding, chain), enough ? undefined : available);
  });
  const risk = position.debtUsd > 0n ? await readRisk(rpc, position) : undefined;
  const withdrawals = pinned.flatMap((holding) => {
    const backing = holding.isCollateral ? risk?.holdings.find(({ asset }) => asset === holding.asset) : undefined;
    const spare = risk && backing ? mostToWithdraw(risk, backing, safeHealthFactor) : undefined;
    if (holding.supplied === 0n || (spare !== undefined && spare * 100n < holding.supplied)) return [];
    return moveOf('aave_withdraw', tokenOf(holding, chain), spare);
  });
  return [...repayments, ...withdrawals];
}

/** What a holding that could not be closed leaves behind, and how to get it out. */
export function leftInAave(holding: Holding, chain: ChainConfig): string[] {
  const token = tokenOf(holding, chain);
  const pin = findToken(chain, holding.asset) ? '' : ' Pin that token with `leash token add`, and sweep again.';
  const funding = ` Deposit a little more ${token.symbol} than that and some ${chain.coin} for fees, and sweep again.`;
  return [
    ...(holding.borrowed > 0n
      ? [`${formatAmount(holding.borrowed, token)} is still owed to Aave.${pin || funding}`]
      : []),
    ...(holding.supplied > 0n ? [`${formatAmount(holding.supplied, token)} stays in Aave.${pin}`] : []),
  ];
}
