import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { invalid, type LeashError } from '../money/errors.ts';

// A backup is one line of JSON that holds the vault's own file, then the ledger under AES-256-GCM, then its tag.
// The applied policy is in the vault, and so is the key to the ledger: the passphrase alone opens all of it.

interface Header {
  format: 'leash-backup';
  version: 1;
  madeAt: string;
  iv: string;
  vault: string;
}

export interface Backup {
  file: string;
  header: Header;
  headerLine: Buffer;
  tag: Buffer;
  bytes: number;
}

const tagBytes = 16;
const maxHeaderBytes = 8 * 2 ** 20;

const keyOf = (ledgerKey: string): Buffer => Buffer.from(hkdfSync('sha256', ledgerKey, '', 'leash backup', 32));

const damaged = (file: string): LeashError =>
  invalid('bad-backup', `${file} is not a whole backup, as \`leash backup\` writes it. Nothing was restored.`);

/** Writes a new file, and syncs it. */
export async function writeBackup(
  file: string,
  parts: { vault: string; ledgerFile: string; ledgerKey: string },
): Promise<void> {
  const iv = randomBytes(12);
  const madeAt = new Date().toISOString();
  const header: Header = { format: 'leash-backup', version: 1, madeAt, iv: iv.toString('hex'), vault: parts.vault };
  const headerLine = Buffer.from(`${JSON.stringify(header)}\n`);
  const cipher = createCipheriv('aes-256-gcm', keyOf(parts.ledgerKey), iv).setAAD(headerLine);
  async function* content(): AsyncGenerator<Buffer> {
    yield headerLine;
    for await (const chunk of createReadStream(parts.ledgerFile)) yield cipher.update(chunk);
    yield Buffer.concat([cipher.final(), cipher.getAuthTag()]);
  }
  await pipeline(content, createWriteStream(file, { flags: 'wx', mode: 0o600, flush: true }));
}

async function readEnds(file: string): Promise<Backup> {
  const handle = await open(file);
  try {
    const { size: bytes } = await handle.stat();
    const { buffer } = await handle.read(Buffer.alloc(Math.min(bytes, maxHeaderBytes)), { position: 0 });
    const headerLine = buffer.subarray(0, buffer.indexOf('\n') + 1);
    const { buffer: tag } = await handle.read(Buffer.alloc(tagBytes), { position: Math.max(0, bytes - tagBytes) });
    return { file, header: JSON.parse(headerLine.toString()), headerLine, tag, bytes };
  } finally {
    await handle.close();
  }
}

/** Reads what needs no key. Nothing in it is proven until `extractLedger` has passed. */
export async function readBackup(file: string): Promise<Backup> {
  const backup = await readEnds(file).catch(({ code }: NodeJS.ErrnoException) => {
    throw code ? invalid('bad-backup', `${file} cannot be read (${code}).`) : damaged(file);
  });
  if (backup.header?.format !== 'leash-backup') throw damaged(file);
  if (backup.header.version !== 1)
    throw invalid('bad-backup', `${file} was written by a newer Leash. Upgrade to restore it.`);
  if (typeof backup.header.vault !== 'string' || backup.bytes <= backup.headerLine.length + tagBytes)
    throw damaged(file);
  return backup;
}

export async function extractLedger(backup: Backup, ledgerKey: string, ledgerFile: string): Promise<void> {
  const { file, header, headerLine, tag, bytes } = backup;
  try {
    const decipher = createDecipheriv('aes-256-gcm', keyOf(ledgerKey), Buffer.from(header.iv, 'hex'));
    await pipeline(
      createReadStream(file, { start: headerLine.length, end: bytes - tagBytes - 1 }),
      decipher.setAAD(headerLine).setAuthTag(tag),
      createWriteStream(ledgerFile, { flags: 'wx', mode: 0o600, flush: true }),
    );
  } catch (thrown) {
    const { syscall, code } = thrown as NodeJS.ErrnoException;
    throw syscall
      ? invalid('restore-failed', `The ledger could not be copied (${code}). Check the disk.`)
      : damaged(file);
  }
}
