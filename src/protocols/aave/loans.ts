import { encodeFunctionData } from 'viem/utils';
import { divideUp, formatAmount, maxUint256, smaller } from '../../money/amount.ts';
import { invalid, LeashError } from '../../money/errors.ts';
import { readAllowance, requireFunds, stepsToCover } from '../allowance/steps.ts';
import type { Call } from '../protocol.ts';
import { poolAction, poolGas, readHolding, variableRate } from './action.ts';
import { requireTestToken } from './deposits.ts';
import { poolAbi as abi, poolOf } from './pool.ts';
import { withInterestMargin } from './position.ts';

export const borrow = poolAction('borrow', async ({ token, amount }, context) => {
  if (amount === 'max') throw invalid('missing-field', 'A loan needs an amount.');
  const [position] = await readHolding(context, token);
  const args = [token.address, amount, variableRate, 0, context.wallet] as const;
  const call: Call = {
    ...poolGas,
    label: 'borrow',
    to: position.pool.address,
    data: encodeFunctionData({ abi, functionName: 'borrow', args }),
    inflows: [{ token, amount }],
  };
  return { position, amount, change: { borrowed: amount }, calls: [call], terms: {} };
});

export const repay = poolAction('repay', async ({ token, amount: asked, approve, whileBelow }, context) => {
  const pool = poolOf(context.chain).address;
  const [[position, { borrowed: debt, debtToken }], allowance, available] = await Promise.all([
    readHolding(context, token),
    readAllowance(context, token, pool),
    context.available(token),
  ]);
  if (whileBelow !== undefined && position.healthFactor >= whileBelow) {
    throw new LeashError('aborted', 'no-longer-needed', 'The health factor has recovered, so nothing was repaid.');
  }
  if (debt === 0n) throw invalid('no-debt', `There is no ${token.symbol} debt to repay on ${context.chain.name}.`);
  const limit = asked === 'max' ? maxUint256 : asked;
  const amount = smaller(limit, debt);
  requireTestToken(token, amount, available, context);
  requireFunds(token, amount, available, 'Interest adds to a debt: repay part of it, or get more first.');

  // The pool takes only what is owed when this lands, so `most` is a ceiling. An earlier one stays while it will do.
  const soon = smaller(limit, divideUp(debt * 10_001n, 10_000n));
  const earlier = context.earlier?.pay ?? 0n;
  const most = smaller(earlier >= amount ? earlier : smaller(limit, withInterestMargin(debt)), available);
  const call: Call = {
    ...poolGas,
    label: 'repay',
    to: pool,
    data: encodeFunctionData({ abi, functionName: 'repay', args: [token.address, most, variableRate, context.wallet] }),
    outflows: [{ token, amount: most }],
    allowance: { token: token.address, spender: pool },
    burns: [debtToken],
  };
  const need = { protocol: 'aave-v3', least: smaller(soon, most), grant: most, mayApprove: approve };
  return {
    position,
    amount,
    change: { borrowed: -amount },
    calls: [...stepsToCover(allowance, need, context), call],
    terms: { pay: most },
    warnings: [
      ...(asked !== 'max' && asked > debt ? [`The debt is ${formatAmount(debt, token)}; no more is taken.`] : []),
      ...(available < soon ? ['The balance barely covers the debt, so new interest may leave a little of it.'] : []),
    ],
  };
});
