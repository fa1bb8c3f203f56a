import type { OwnerInput, OwnerOperationName } from '../../catalog/owner-operations.ts';
import type { OwnerResults } from '../../catalog/owner-results.ts';
import { inert } from '../../money/text.ts';
import { note } from '../audit.ts';
import type { Keeper } from '../keeper.ts';
import { setProtection } from '../protect/order.ts';
import { lockWarnings } from '../protect/status.ts';
import { ledgerPage } from '../reads/payments.ts';
import { chainNamed } from '../settings.ts';
import { changePassphrase, deriveAccount, exportAccount, importAccount } from './accounts.ts';
import { addAgent, listAgents, revokeAgent, rotateAgent } from './agents.ts';
import { auditExport, auditVerify } from './audit.ts';
import { backUp } from './backup.ts';
import { chainView, setChain } from './chains.ts';
import { setConfig, showConfig, unsetConfig } from './config.ts';
import { doctor } from './doctor/doctor.ts';
import { accountView, overview } from './overview.ts';
import { addContact, applyPolicy, removeContact, reviewPolicy, setPolicyValue } from './policy.ts';
import { allowRequest, denyRequest, waitingRequests } from './requests.ts';
import { allowSeller } from './sellers.ts';
import { sweep } from './sweep.ts';
import { addToken, removeToken } from './tokens.ts';
import { unfreeze } from './unfreeze.ts';

export type OwnerHandler<N extends OwnerOperationName> = (
  keeper: Keeper,
  input: OwnerInput<N>,
) => OwnerResults[N] | Promise<OwnerResults[N]>;

/** The passphrase, where the catalog asks for it, has been checked before any of these runs. */
export const ownerHandlers: { [N in OwnerOperationName]?: OwnerHandler<N> } = {
  lock(keeper) {
    note(keeper, 'owner.lock', { agent: 'owner' });
    const pending = keeper.ledger.pending.size;
    keeper.emit('stop');
    return {
      warnings: [
        ...(pending > 0 ? [`${pending} pending request(s) may still land. The next unlock finishes them.`] : []),
        ...lockWarnings(keeper),
      ],
    };
  },
  overview,
  unfreeze,
  sweep,
  aave_protect: setProtection,
  passphrase_check: () => ({}),
  record_decline(keeper, { what }) {
    note(keeper, 'declined', { agent: 'owner' }, { what: inert(what, 500) });
    return {};
  },
  doctor,
  passphrase_change: changePassphrase,
  backup: backUp,
  config_show: showConfig,
  config_set: setConfig,
  config_unset: unsetConfig,
  account_list: ({ settings }) => ({ accounts: settings.stored.accounts.map((one) => accountView(settings, one)) }),
  account_import: importAccount,
  account_derive: deriveAccount,
  account_export: exportAccount,
  policy_review: reviewPolicy,
  policy_apply: applyPolicy,
  policy_set: setPolicyValue,
  book_add: addContact,
  book_remove: removeContact,
  token_list: ({ settings }, { chain }) => ({ tokens: chainNamed(settings, chain).tokens }),
  token_add: addToken,
  token_remove: removeToken,
  chain_list: ({ settings }) => ({ chains: Object.values(settings.chains).map((one) => chainView(settings, one)) }),
  chain_set: setChain,
  agent_list: listAgents,
  agent_add: addAgent,
  agent_rotate: rotateAgent,
  agent_revoke: revokeAgent,
  requests_list: (keeper) => ({ requests: waitingRequests(keeper) }),
  requests_ledger: (keeper, { agent, ...filter }) => ledgerPage(keeper, filter, agent),
  requests_allow: allowRequest,
  requests_deny: denyRequest,
  x402_allow: allowSeller,
  audit_export: auditExport,
  audit_verify: auditVerify,
};
