import { isLeashError, LeashError } from '../../money/errors.ts';
import type { VaultContents } from '../../vault/contents.ts';
import { note, recordOwnerAction } from '../audit.ts';
import type { Keeper } from '../keeper.ts';

/** The record of a change comes first, so a change that then fails is recorded too. */
export function vaultUnwritable(keeper: Keeper, action: string, thrown: unknown): LeashError {
  if (isLeashError(thrown)) return thrown;
  note(keeper, 'owner.failed', { agent: 'owner' }, { action });
  const cause = `The vault cannot be written (${(thrown as NodeJS.ErrnoException).code})`;
  return new LeashError('vault_error', 'vault-unwritable', `${cause}, so nothing changed. Check the disk.`);
}

/** Every change to the vault goes through here, so none is without its audit entry. `data` must hold no secret. */
export function changeVault(
  keeper: Keeper,
  action: string,
  data: object,
  change: (draft: VaultContents) => void,
): void {
  recordOwnerAction(keeper, action, data);
  try {
    keeper.vault.update(change);
  } catch (thrown) {
    throw vaultUnwritable(keeper, action, thrown);
  }
}
