import type { AccountView, Overview } from '../../catalog/owner-results.ts';
import { localAgent } from '../../catalog/wire.ts';
import { coinOf, findToken } from '../../chain/config.ts';
import type { DatedSpending } from '../../ledger/spending.ts';
import { formatUnits } from '../../money/amount.ts';
import { agentNames } from '../../policy/limits.ts';
import type { StoredAccount } from '../../vault/contents.ts';
import { pathOf } from '../../vault/keys.ts';
import { budgetsOf } from '../budgets.ts';
import { currentFreeze } from '../freeze.ts';
import type { Keeper } from '../keeper.ts';
import { contactsOf } from '../parties.ts';
import { chainsInUse, policyState, type Settings } from '../settings.ts';
import { waitingRequests } from './requests.ts';

export function accountView({ stored }: Settings, { name, address, derived }: StoredAccount): AccountView {
  return {
    name,
    address,
    source: derived ? 'phrase' : 'key',
    path: derived && pathOf(derived.index),
    default: name === stored.config['default-account'],
  };
}

function spending({ ledger, settings }: Keeper): Overview['spending'] {
  return ledger.entries<DatedSpending>('dates').flatMap(([, { day, chainId, bucket, amount }]) => {
    const chain = Object.values(settings.chains).find(({ id }) => id === chainId);
    const isFee = !bucket.startsWith('0x');
    const token = chain && (isFee ? coinOf(chain) : findToken(chain, bucket));
    return chain && token
      ? { day, chain: chain.name, asset: isFee ? bucket : token.symbol, amount: formatUnits(amount, token.decimals) }
      : [];
  });
}

export function overview(keeper: Keeper): Overview {
  const { settings } = keeper;
  const { policy, stored } = settings;
  return {
    policy_state: policyState(settings, keeper.files.policy),
    frozen: currentFreeze(keeper) ?? null,
    default_chain: stored.config['default-chain'],
    accounts: stored.accounts.map((account) => accountView(settings, account)),
    recipients: contactsOf(settings),
    unknown_recipients: policy?.unknownRecipients ?? 'deny',
    budgets: budgetsOf(keeper, chainsInUse(settings), [localAgent, ...(policy ? agentNames(policy) : [])]),
    waiting: waitingRequests(keeper),
    spending: spending(keeper),
    revision: keeper.ledger.revision,
  };
}
