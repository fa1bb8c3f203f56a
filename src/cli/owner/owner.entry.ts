import { commandName } from '../../catalog/operations.ts';
import type { OwnerOperationName } from '../../catalog/owner-operations.ts';
import { lookUp } from '../../money/text.ts';
import type { Context, Reply } from '../command.ts';
import { createAccount, exportAccount, importAccount } from './accounts.ts';
import { exportAudit } from './audit.ts';
import { doctor } from './doctor.ts';
import { lock, unlock } from './keeper.ts';
import { applyPolicy, checkPolicy, editPolicy, initPolicy } from './policy.ts';
import { allowRequest, denyRequest } from './requests.ts';
import { type Flow, previewed, serve } from './serve.ts';
import { backUp, setChain, setConfig, unfreeze } from './settings.ts';
import { changePassphrase, init, restore } from './wallet.ts';

export { attendedWrite } from './write.ts';

/** The commands that are more than one call to the keeper under their own name. */
const flows: Record<string, Flow> = {
  init,
  unlock,
  lock,
  doctor,
  passphrase: changePassphrase,
  unfreeze,
  account_create: createAccount,
  account_import: importAccount,
  account_export: exportAccount,
  policy_init: initPolicy,
  policy_check: checkPolicy,
  policy_edit: editPolicy,
  policy_apply: applyPolicy,
  backup: backUp,
  restore,
  sweep: previewed('sweep', 'send all of this', ({ to }) => ({ to })),
  config_set: setConfig,
  policy_set: previewed('policy_set', 'apply this'),
  book_add: previewed('book_add', 'apply this'),
  book_remove: previewed('book_remove', 'apply this'),
  chain_set: setChain,
  requests_allow: allowRequest,
  requests_deny: denyRequest,
  x402_allow: previewed('x402_allow', 'allow this seller', ({ terms }) => ({ terms })),
  audit_export: exportAudit,
  ledger: (context) => serve(context, 'requests_ledger', { ...context.input, all: undefined }),
};

export async function runOwner(context: Context): Promise<Reply> {
  const flow = lookUp(flows, context.name);
  const reply = await (flow ? flow(context) : serve(context, context.name as OwnerOperationName, context.input));
  return { ...reply, command: commandName(context.name) };
}
