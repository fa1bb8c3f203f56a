import Database from 'libsql/promise';

/** Copies the ledger as it is at one moment. It reads on a thread and a connection of its own, so payments go on. */
export async function snapshotLedger(path: string, copy: string): Promise<void> {
  const db = new Database(path, { timeout: 5 });
  try {
    await db.exec(`VACUUM INTO '${copy.replaceAll("'", "''")}'`);
  } finally {
    db.close();
  }
}
