import type { OwnerInput, OwnerOperationName } from '../../catalog/owner-operations.ts';
import type { OwnerResults } from '../../catalog/owner-results.ts';
import { inert } from '../../money/text.ts';
import { note } from '../audit.ts';
import type { Keeper } from '../keeper.ts';
import { ledgerPage } from '../reads/payments.ts';
import { auditExport, auditVerify } from './audit.ts';
import { overview } from './overview.ts';
import { allowRequest, denyRequest, waitingRequests } from './requests.ts';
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
      warnings: pending > 0 ? [`${pending} pending request(s) may still land. The next unlock finishes them.`] : [],
    };
  },
  overview,
  unfreeze,
  passphrase_check: () => ({}),
  record_decline(keeper, { what }) {
    note(keeper, 'declined', { agent: 'owner' }, { what: inert(what, 500) });
    return {};
  },
  requests_list: (keeper) => ({ requests: waitingRequests(keeper) }),
  requests_ledger: (keeper, { agent, ...filter }) => ledgerPage(keeper, filter, agent),
  requests_allow: allowRequest,
  requests_deny: denyRequest,
  audit_export: auditExport,
  audit_verify: auditVerify,
};
