import type { OwnerInput } from '../../catalog/owner-operations.ts';
import type { AccountView, OwnerResults } from '../../catalog/owner-results.ts';
import { invalid } from '../../money/errors.ts';
import { plainName } from '../../policy/values.ts';
import { importKey, type Key, keyFromPhrase } from '../../vault/keys.ts';
import { checkNewPassphrase } from '../../vault/vault.ts';
import { recordOwnerAction } from '../audit.ts';
import type { Keeper } from '../keeper.ts';
import { accountsOf, contactsOf } from '../parties.ts';
import { accountNamed } from '../settings.ts';
import { changeVault, vaultUnwritable } from './change.ts';
import { accountView } from './overview.ts';

function addAccount(keeper: Keeper, action: string, name: string, key: Key): AccountView {
  const { settings } = keeper;
  // Either can be paid as @name.
  if ([...accountsOf(settings), ...contactsOf(settings)].some((known) => known.name.toLowerCase() === name)) {
    throw invalid('name-taken', `There is already an account or a contact called ${name}. Choose another name.`);
  }
  const same = accountsOf(settings).find(({ address }) => address === key.address);
  if (same) throw invalid('account-exists', `${key.address} is already the account ${same.name}.`);
  const account = { name, ...key };
  changeVault(keeper, action, { name, address: key.address }, (draft) => draft.accounts.push(account));
  return accountView(keeper.settings, account);
}

export async function importAccount(keeper: Keeper, input: OwnerInput<'account_import'>): Promise<AccountView> {
  const name = plainName(input.name.trim());
  const key = await importKey(input.secret, { index: input.index, password: input.keystore_password });
  return addAccount(keeper, 'account_import', name, key);
}

export function deriveAccount(keeper: Keeper, input: OwnerInput<'account_derive'>): AccountView {
  const { name, derived } = accountNamed(keeper.settings, input.name);
  if (!derived) throw invalid('no-phrase', `${name} came from a private key, so it has no further addresses.`);
  return addAccount(keeper, 'account_derive', plainName(input.as.trim()), keyFromPhrase(derived.phrase, input.index));
}

export function exportAccount(keeper: Keeper, input: OwnerInput<'account_export'>): OwnerResults['account_export'] {
  const account = accountNamed(keeper.settings, input.name);
  recordOwnerAction(keeper, 'account_export', { address: account.address }, { account: account.name });
  return { ...accountView(keeper.settings, account), phrase: account.derived?.phrase, private_key: account.privateKey };
}

export async function changePassphrase(
  keeper: Keeper,
  { new_passphrase: next }: OwnerInput<'passphrase_change'>,
): Promise<OwnerResults['passphrase_change']> {
  checkNewPassphrase(next);
  recordOwnerAction(keeper, 'passphrase_change');
  await keeper.vault.changePassphrase(next).catch((thrown) => {
    throw vaultUnwritable(keeper, 'passphrase_change', thrown);
  });
  const { passphraseFile } = keeper.start;
  return {
    warnings: [
      'Older backups and copies of the vault still open with the old passphrase, and hold the same keys.',
      ...(passphraseFile ? [`Put the new passphrase in ${passphraseFile}, or the next unlock from it will fail.`] : []),
    ],
  };
}
