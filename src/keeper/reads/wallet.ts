import { type Input, operationNames } from '../../catalog/operations.ts';
import type { Hello, Result } from '../../catalog/results.ts';
import { assetsOf } from '../../chain/config.ts';
import { describeRules, enabledOperations } from '../../policy/operations.ts';
import { budgetsOf } from '../budgets.ts';
import { currentFreeze } from '../freeze.ts';
import type { Caller, Keeper } from '../keeper.ts';
import { accountsOf, contactsOf } from '../parties.ts';
import { accountNamed, chainNamed, chainsInUse, policyState } from '../settings.ts';

// The reads that need no network.

export function hello({ settings, ledger }: Keeper, { agent }: Caller): Hello {
  return {
    version: LEASH_VERSION,
    agent,
    operations: enabledOperations(settings.policy, agent, operationNames),
    default_chain: settings.stored.config['default-chain'],
    frozen: ledger.frozen ?? null,
  };
}

export function address({ settings }: Keeper, input: Input<'address'>): Result<'address'> {
  const chain = chainNamed(settings, input.chain);
  const account = accountNamed(settings, input.account);
  return {
    address: account.address,
    account: account.name,
    network: chain.name,
    chain_id: chain.id,
    assets: assetsOf(chain).map(({ symbol }) => symbol),
    note: `Deposit on ${chain.name} (chain ${chain.id}) and no other network. Fees are paid in ${chain.coin}, so it needs a little of that too.`,
  };
}

export function policyShow(keeper: Keeper, input: Input<'policy_show'>, { agent }: Caller): Result<'policy_show'> {
  const { settings } = keeper;
  const { policy } = settings;
  return {
    state: policyState(settings, keeper.files.policy),
    frozen: currentFreeze(keeper) ?? null,
    agent,
    operations: enabledOperations(policy, agent, operationNames),
    unknown_recipients: policy?.unknownRecipients ?? 'deny',
    budgets: budgetsOf(keeper, input.chain ? [chainNamed(settings, input.chain)] : chainsInUse(settings), [agent]),
    rules: policy ? describeRules(policy, agent) : [],
  };
}

export function bookList({ settings }: Keeper): Result<'book_list'> {
  return {
    recipients: contactsOf(settings),
    accounts: accountsOf(settings),
    unknown_recipients: settings.policy?.unknownRecipients ?? 'deny',
  };
}
