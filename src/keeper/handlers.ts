import type { Input, OperationName } from '../catalog/operations.ts';
import type { Result } from '../catalog/results.ts';
import { freezeOnRequest } from './freeze.ts';
import type { Caller, Keeper } from './keeper.ts';
import { intervene } from './path/intervene.ts';
import { aavePositions, aaveRates } from './reads/aave.ts';
import { approveShow } from './reads/allowances.ts';
import { balance } from './reads/balance.ts';
import { history } from './reads/history.ts';
import { ledgerPage, paymentStatus, paymentWait } from './reads/payments.ts';
import { portfolio } from './reads/portfolio.ts';
import { address, bookList, policyShow } from './reads/wallet.ts';

export type Handler<N extends OperationName> = (
  keeper: Keeper,
  input: Input<N>,
  caller: Caller,
) => Result<N> | Promise<Result<N>>;

/** The agent operations that have no protocol. Those that have one go to `pay`. */
export const handlers: { [N in OperationName]?: Handler<N> } = {
  address,
  balance,
  history,
  portfolio,
  approve_show: approveShow,
  aave_positions: aavePositions,
  aave_rates: aaveRates,
  ledger: (keeper, input, { agent }) => ledgerPage(keeper, input, agent),
  payment_status: paymentStatus,
  payment_wait: paymentWait,
  policy_show: policyShow,
  book_list: bookList,
  tx_speedup: (keeper, input, caller) => intervene(keeper, input, caller, false),
  tx_cancel: (keeper, input, caller) => intervene(keeper, input, caller, true),
  freeze: (keeper, { reason }, { agent, owner }) => ({
    frozen: freezeOnRequest(keeper, owner ? 'owner' : agent, reason),
  }),
};
