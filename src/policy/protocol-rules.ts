import { findToken } from '../chain/config.ts';
import { formatAmount, formatUnits, formatUsd, usdDecimals } from '../money/amount.ts';
import { lookUp, quoted } from '../money/text.ts';
import { block, type Case, type Rule } from './case.ts';
import { limitUnits } from './limits.ts';
import type { ChainRules } from './policy.ts';

/** A rule that reads one chain's settings. A chain without any is refused by an earlier rule. */
const onChain =
  (rule: (c: Case, rules: ChainRules) => ReturnType<Rule>): Rule =>
  (c) => {
    const rules = lookUp(c.policy.chains, c.chain.name);
    return rules && rule(c, rules);
  };

export const contractsListed = onChain(
  ({ facts: { contracts = [], oneOfContracts = [], allowance }, chain }, rules) => {
    const spender = allowance?.amount ? [allowance.protocol ?? allowance.spender] : [];
    const venue = oneOfContracts.some((name) => rules.contracts.includes(name)) ? [] : oneOfContracts.slice(0, 1);
    const missing = [...contracts, ...venue, ...spender].find((name) => !rules.contracts.includes(name));
    if (!missing) return undefined;
    const advice = `The owner can add it to chains.${chain.name}.contracts.`;
    return block('contract-not-in-allowlist', `${missing} is not among the policy's contracts. ${advice}`);
  },
);

/** One less than the maximum is as good as unlimited, and so is half of it. */
export const unlimitedFrom = 2n ** 255n;

export const allowanceBounded: Rule = ({ policy, facts: { allowance } }) => {
  if (!allowance || allowance.amount < unlimitedFrom || !policy.denyUnlimitedApprove) return undefined;
  return block('unlimited-approve-denied', 'The policy refuses unlimited allowances. Approve the exact amount.');
};

export const allowanceServes: Rule = ({ facts: { allowance } }) => {
  if (!allowance?.cap || allowance.amount <= allowance.cap.amount) return undefined;
  const most = formatAmount(allowance.cap.amount, allowance.cap.token);
  const message = `An allowance to ${allowance.protocol} may not pass the balance or debt that it serves. Approve at most ${most}.`;
  return block('allowance-above-balance', message);
};

export const slippageBounded = onChain(({ facts: { swap } }, { swap: { maxSlippageBps } }) => {
  if (!swap || swap.slippageBps <= maxSlippageBps) return undefined;
  const message = `${swap.slippageBps} bps of slippage is above the policy's ${maxSlippageBps}. Ask for that or less.`;
  return block('slippage-above-max', message, { max_slippage_bps: maxSlippageBps });
});

export const lossBounded = onChain(({ facts: { swap } }, { swap: { maxLossBps } }) => {
  if (swap?.lossBps === undefined || maxLossBps === null) return undefined;
  if (swap.lossBps === 'unknown') {
    const advice = 'Try later; if a token has no feed, the owner adds one with `leash chain set --feed`.';
    return block('price-unavailable', `There is no trustworthy price to judge this swap's loss by. ${advice}`);
  }
  if (swap.lossBps <= maxLossBps) return undefined;
  const message = `This swap could lose ${swap.lossBps} bps against the reference price; the policy allows ${maxLossBps}. Try a smaller amount.`;
  return block('loss-above-max', message, { loss_bps: swap.lossBps, max_loss_bps: maxLossBps });
});

/** To the nearest thousandth, unless that would reach the minimum which it is said to be below. */
function showHealth(healthFactor: bigint, minimum: bigint): string {
  const step = 10n ** 15n;
  const nearest = (healthFactor + step / 2n) / step;
  return Number(formatUnits(nearest * step < minimum ? nearest : healthFactor / step, 3)).toFixed(3);
}

export const loanHealthy = onChain(({ facts: { loan } }, { aave: { minHealthFactor } }) => {
  const minimum = limitUnits(minHealthFactor, 18);
  if (!loan || loan.healthFactor >= minimum) return undefined;
  const after = showHealth(loan.healthFactor, minimum);
  const wanted = minHealthFactor.includes('.') ? minHealthFactor : `${minHealthFactor}.0`;
  const { sentence, command } = loan.advise(minimum);
  const what = loan.debtUsd === undefined ? 'withdrawal' : 'loan';
  return block(
    `hf-would-drop-below-min:${after}<${wanted}`,
    `This ${what} would leave a health factor of ${after}; the policy wants ${wanted}. ${sentence}`.trim(),
    command ? { suggested_command: command } : undefined,
  );
});

export const debtBounded = onChain(({ facts: { loan } }, { aave: { maxDebtUsd } }) => {
  if (loan?.debtUsd === undefined || maxDebtUsd === null) return undefined;
  const { debtUsd, doubtfulUsd = 0n } = loan;
  const most = limitUnits(maxDebtUsd, usdDecimals);
  if (debtUsd + doubtfulUsd <= most) return undefined;
  const message = `This loan would bring the debt to $${formatUsd(debtUsd)}; the policy allows $${maxDebtUsd}.`;
  const advice =
    debtUsd > most
      ? 'Borrow less, or repay first.'
      : `Another $${formatUsd(doubtfulUsd)} counts until earlier repayments and loans are settled. Borrow less, or wait.`;
  return block('debt-above-max', `${message} ${advice}`);
});

export const sellerListed = onChain(({ facts: { x402, spend }, chain }, rules) => {
  if (!x402) return undefined;
  const seller = lookUp(rules.x402, x402.origin);
  if (!seller) {
    const advice = 'The owner adds a seller with `leash x402 allow URL`.';
    return block(
      'origin-not-in-allowlist',
      `${quoted(x402.origin)} is not a listed seller on ${chain.name}. ${advice}`,
    );
  }
  if (x402.payTo && x402.payTo !== seller.payTo) {
    const message = `The seller asks to be paid at ${x402.payTo}, but the policy pins ${seller.payTo}. Tell the owner.`;
    return block('payee-mismatch', message);
  }
  if (spend && spend.token.address !== findToken(chain, seller.token)?.address) {
    const message = `The seller asks for ${spend.token.symbol}, but the policy pays it in ${seller.token}. Tell the owner.`;
    return block('token-mismatch', message);
  }
  if (!spend || seller.perPayment === null) return undefined;
  if (spend.amount <= limitUnits(seller.perPayment, spend.token.decimals)) return undefined;
  const message = `The seller asks ${formatAmount(spend.amount, spend.token)}; the policy allows it ${seller.perPayment} a call.`;
  return block('per-payment-exceeded', `${message} Only the owner can raise that.`);
});
