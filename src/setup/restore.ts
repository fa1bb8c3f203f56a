import { existsSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freezeIn } from '../ledger/freeze.ts';
import { Ledger } from '../ledger/ledger.ts';
import { writeDurably } from '../money/files.ts';
import type { Address } from '../money/token.ts';
import { extractLedger, readBackup } from '../vault/backup-file.ts';
import { openVault, placeVault } from '../vault/vault.ts';
import { prepareHome, setLedgerAside } from './home.ts';

export interface Restored {
  home: string;
  made_at: string;
  accounts: { name: string; address: Address }[];
  frozen: true;
}

/** Payments since the backup are missing from it, so their ids and budgets must not be trusted until the owner looks. */
function freezeRestored(ledgerFile: string, ledgerKey: string, madeAt: string): void {
  const ledger = new Ledger(ledgerFile, ledgerKey);
  ledger.commit((batch) => {
    batch.log('restored', {}, { made_at: madeAt });
    const reason = `it was restored from a backup of ${madeAt}, which knows no later payment`;
    freezeIn(batch, { cause: 'tamper', by: 'restore', reason, at: new Date().toISOString() });
  });
  ledger.tables.db.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  ledger.tables.db.close();
}

/** Brings a backup back into a home that has no wallet. Nothing is put in place until all of it has been checked. */
export async function restoreWallet(from: { home: string; file: string; passphrase: string }): Promise<Restored> {
  const backup = await readBackup(from.file);
  const files = prepareHome(from.home);
  const staging = mkdtempSync(join(files.home, 'restore-'));
  try {
    const staged = { vault: join(staging, 'vault.json'), ledger: join(staging, 'ledger.db') };
    writeFileSync(staged.vault, backup.header.vault);
    const { contents } = await openVault(staged.vault, from.passphrase);
    await extractLedger(backup, contents.ledgerKey, staged.ledger);
    freezeRestored(staged.ledger, contents.ledgerKey, backup.header.madeAt);

    // A crash from here on leaves a vault without its ledger, which freezes as well.
    placeVault(files.vault, backup.header.vault);
    setLedgerAside(files);
    renameSync(staged.ledger, files.ledger);
    if (contents.policy !== null) {
      if (existsSync(files.policy)) renameSync(files.policy, `${files.policy}.before-${Date.now()}`);
      writeDurably(files.policy, contents.policy);
    }
    const accounts = contents.accounts.map(({ name, address }) => ({ name, address }));
    return { home: files.home, made_at: backup.header.madeAt, accounts, frozen: true };
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
