import type { Payment } from '../../catalog/payment.ts';
import { coinOf } from '../../chain/config.ts';
import { usdValue } from '../../chain/prices.ts';
import { formatUsd } from '../../money/amount.ts';
import { isNative } from '../../money/token.ts';
import { budgetLeft } from '../budgets.ts';
import type { Keeper } from '../keeper.ts';
import { viewOf } from '../view.ts';
import type { Cleared } from './hold.ts';
import type { Quote } from './quote.ts';

const largeSharePercent = 5n;

/** The fee as a percentage of what is spent, where the two can be compared. */
function feeShare({ plan, rehearsed, prices }: Quote, feeUsd: bigint | undefined): bigint | undefined {
  const { spend } = plan.facts;
  if (!spend?.amount) return undefined;
  if (isNative(spend.token)) return (rehearsed.fee.expectedWei * 100n) / spend.amount;
  return feeUsd && prices.spend ? (feeUsd * 100n) / usdValue(spend, prices.spend) : undefined;
}

export function previewOf(keeper: Keeper, { request, questions }: Cleared, quote: Quote): Payment {
  const { chain, plan, calls, rehearsed, prices } = quote;
  const {
    status: _status,
    settled: _settled,
    created_at: _created,
    transactions: _none,
    ...view
  } = viewOf(keeper, request);
  const feeUsd = prices.coin && usdValue({ token: coinOf(chain), amount: rehearsed.fee.expectedWei }, prices.coin);
  const share = feeShare(quote, feeUsd) ?? 0n;
  const { spend } = plan.facts;
  return {
    ...view,
    gas: rehearsed.costs.length > 0 ? Number(rehearsed.costs.at(-1)?.gasLimit) : undefined,
    fee_usd: feeUsd && !chain.testnet ? formatUsd(feeUsd) : undefined,
    steps: plan.authorization ? ['authorize'] : calls.map(({ label }) => label),
    budget_left:
      (spend && request.authority === 'agent' && budgetLeft(keeper, chain, request.agent, spend)) || undefined,
    needs_approval: questions.length > 0,
    approval_reasons: questions.length > 0 ? questions : undefined,
    warnings: [...view.warnings, ...(share >= largeSharePercent ? [`The fee is about ${share}% of the payment.`] : [])],
  };
}
