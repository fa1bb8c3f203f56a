import { chmodSync, existsSync, mkdirSync, renameSync } from 'node:fs';
import { type HomeFiles, homeFiles } from '../catalog/wire.ts';
import { LeashError } from '../money/errors.ts';
import { walletExists } from '../vault/vault.ts';

/** A private folder for a wallet that is about to be made. */
export function prepareHome(home: string): HomeFiles {
  const files = homeFiles(home);
  if (existsSync(files.vault)) throw walletExists(files.vault);
  try {
    mkdirSync(files.home, { recursive: true, mode: 0o700 });
    chmodSync(files.home, 0o700);
  } catch (thrown) {
    const cause = `${files.home} cannot be made a private folder (${(thrown as NodeJS.ErrnoException).code}).`;
    throw new LeashError('vault_error', 'home-unusable', `${cause} Set LEASH_HOME to a folder of your own.`);
  }
  return files;
}

/** A ledger that outlived its vault belongs to another key, but is still a record, so it is kept under another name. */
export function setLedgerAside({ ledger }: HomeFiles): void {
  const kept = `${ledger}.before-${Date.now()}`;
  for (const suffix of ['', '-wal', '-shm']) {
    if (existsSync(ledger + suffix)) renameSync(ledger + suffix, kept + suffix);
  }
}
