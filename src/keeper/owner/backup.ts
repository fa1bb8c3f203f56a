import { existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { OwnerInput } from '../../catalog/owner-operations.ts';
import type { OwnerResults } from '../../catalog/owner-results.ts';
import { snapshotLedger } from '../../ledger/snapshot.ts';
import { invalid, LeashError } from '../../money/errors.ts';
import { quoted } from '../../money/text.ts';
import { writeBackup } from '../../vault/backup-file.ts';
import { recordOwnerAction } from '../audit.ts';
import { currentFreeze } from '../freeze.ts';
import type { Keeper } from '../keeper.ts';

export interface LastBackup {
  atMs: number;
  accounts: number;
}

let running = false;

/** The file that is there could be the only copy of another wallet's keys. */
const fileExists = (file: string): LeashError =>
  invalid('file-exists', `${quoted(file, 300)} exists, and a backup never replaces a file. Give a new name.`);

export async function backUp(keeper: Keeper, { file }: OwnerInput<'backup'>): Promise<OwnerResults['backup']> {
  const { files, vault, ledger } = keeper;
  if (!isAbsolute(file)) throw invalid('bad-path', 'Give the backup an absolute path.');
  if (existsSync(file)) throw fileExists(file);
  if (running) throw invalid('backup-running', 'Another backup is being written. Wait for it.');
  // Puts back a ledger that was removed, so that the copy is of the real one.
  currentFreeze(keeper);
  recordOwnerAction(keeper, 'backup', { file });
  const staging = join(files.home, 'backup.tmp');
  const last: LastBackup = { atMs: Date.now(), accounts: vault.contents.accounts.length };
  running = true;
  try {
    rmSync(staging, { recursive: true, force: true });
    mkdirSync(staging, { mode: 0o700 });
    const ledgerFile = join(staging, 'ledger.db');
    await snapshotLedger(files.ledger, ledgerFile);
    await writeBackup(file, { vault: vault.sealed(), ledgerFile, ledgerKey: vault.contents.ledgerKey });
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    if (code === 'EEXIST') throw fileExists(file);
    if (existsSync(file)) rmSync(file);
    const advice = "Check that its folder exists, has room and is open to the keeper's user.";
    throw new LeashError('vault_error', 'backup-failed', `${quoted(file, 300)} cannot be written (${code}). ${advice}`);
  } finally {
    running = false;
    rmSync(staging, { recursive: true, force: true });
  }
  ledger.commit((batch) => batch.set('wallet', 'backup', last));
  return { file, bytes: statSync(file).size };
}
