import { Views } from '../../chain/multicall.ts';
import { formatAmount, formatUnits, larger, smaller, sum } from '../../money/amount.ts';
import type { Facts } from '../../money/facts.ts';
import type { Token } from '../../money/token.ts';
import { commandFor } from '../command.ts';
import type { PlanContext, Rehearsal } from '../protocol.ts';
import { mostToBorrow, mostToWithdraw, type Outlook, roundHealth } from './health.ts';
import { type Position, readTotals } from './position.ts';
import type { Risk, Valued } from './risk.ts';

/** The pool's own answer to `getUserAccountData`, asked after the simulated calls. */
export function simulated({ failed, probed }: Rehearsal): Outlook | undefined {
  const words = !failed && probed?.[0]?.ok ? probed[0].output.slice(2).match(/.{64}/g) : undefined;
  return words?.[5] ? { debtUsd: BigInt(`0x${words[1]}`), healthFactor: BigInt(`0x${words[5]}`) } : undefined;
}

export const worseOf = (predicted: Outlook, other = predicted): Outlook => ({
  debtUsd: larger(predicted.debtUsd, other.debtUsd),
  healthFactor: smaller(predicted.healthFactor, other.healthFactor),
});

/** `maxDebtUsd` is the whole wallet's, or an agent could borrow it again from each account. */
export function debtOfOthers({ pool }: Position, { rpc, others, atHead }: PlanContext): Promise<bigint> {
  return atHead(async (block) => {
    const views = new Views(rpc, block);
    const totals = await Promise.all(others.map((address) => readTotals(views, pool, address)));
    return sum(totals.map(({ debtUsd }) => debtUsd));
  });
}

interface Taking {
  verb: 'borrow' | 'withdraw';
  token: Token;
  amount: bigint;
  risk: Risk;
  valued: Valued;
  after: Outlook;
  otherDebtUsd: bigint;
  reverts: boolean;
}

/** What the policy judges. Withdrawing what backs no loan, or more than is there, is no matter for it. */
export function loanFacts(
  { verb, token, amount, risk, valued, after, otherDebtUsd, reverts }: Taking,
  context: PlanContext,
): Facts['loan'] {
  const backsLoan = valued.isCollateral || after.healthFactor < (risk.healthFactor / 10_000n) * 9999n;
  if (verb === 'withdraw' && (!backsLoan || (reverts && amount > valued.supplied))) return undefined;
  return {
    // Aave rounds a debt up by a unit, which must not refuse a loan that ends exactly at the minimum.
    healthFactor: roundHealth(after.healthFactor, 6),
    debtUsd: verb === 'borrow' ? after.debtUsd + otherDebtUsd : undefined,
    advise(minimum) {
      const most = (verb === 'borrow' ? mostToBorrow : mostToWithdraw)(risk, valued, minimum);
      if (most === 0n) return { sentence: `You can ${verb} no ${token.symbol} until you supply more or repay.` };
      const command = commandFor(context, `aave ${verb} ${token.symbol} ${formatUnits(most, token.decimals)}`);
      return { sentence: `You can ${verb} up to ${formatAmount(most, token)}.`, command };
    },
  };
}
