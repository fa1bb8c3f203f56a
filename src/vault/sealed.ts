import { createCipheriv, createDecipheriv, randomBytes, type ScryptOptions } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { LeashError } from '../money/errors.ts';
import type { VaultContents } from './contents.ts';

// The vault's file: a clear header, and the contents under AES-256-GCM with that header as associated data.

/** scrypt's cost. */
export interface Kdf {
  N: number;
  r: number;
  p: number;
}

export interface SaltedKdf extends Kdf {
  salt: string;
}

interface Header {
  format: 'leash-vault';
  version: 1;
  kdf: SaltedKdf;
  /** In the clear, so that `policy init` needs no passphrase. */
  defaultChain: string;
}

export interface Sealed {
  header: Header;
  iv: string;
  tag: string;
  data: string;
}

const maxMemoryBytes = 256 * 2 ** 20;

/** The cost is read before anything can be authenticated, so a file must not be able to ask for any amount. */
export function isAffordable({ N, r, p }: Kdf): boolean {
  const whole = [N, r, p].every((value) => Number.isInteger(value) && value >= 1);
  const valid = whole && N > 1 && Number.isInteger(Math.log2(N)) && N < 2 ** (16 * r);
  return valid && r <= 64 && p <= 16 && 128 * N * r <= maxMemoryBytes;
}

export const scryptOptions = ({ N, r, p }: Kdf): ScryptOptions => ({ N, r, p, maxmem: 2 * maxMemoryBytes });

export function seal(contents: VaultContents, kdf: SaltedKdf, key: Buffer): string {
  const header: Header = { format: 'leash-vault', version: 1, kdf, defaultChain: contents.config['default-chain'] };
  const iv = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', key, iv).setAAD(Buffer.from(JSON.stringify(header)));
  const data = Buffer.concat([cipher.update(JSON.stringify(contents)), cipher.final()]).toString('base64');
  const sealed: Sealed = { header, iv: iv.toString('base64'), tag: cipher.getAuthTag().toString('base64'), data };
  return `${JSON.stringify(sealed)}\n`;
}

export function unseal({ header, iv, tag, data }: Sealed, key: Buffer): VaultContents {
  try {
    const decipher = createDecipheriv('aes-256-gcm', key, Buffer.from(iv, 'base64'), { authTagLength: 16 });
    decipher.setAAD(Buffer.from(JSON.stringify(header))).setAuthTag(Buffer.from(tag, 'base64'));
    return JSON.parse(Buffer.concat([decipher.update(data, 'base64'), decipher.final()]).toString());
  } catch {
    throw new LeashError('vault_error', 'wrong-passphrase', 'The passphrase is wrong, or the vault was altered.');
  }
}

export function readSealed(path: string): Sealed {
  const damaged = `${path} is not a whole vault. Move it away and use \`leash restore\` or \`leash init --import\`.`;
  let sealed: Sealed | null;
  try {
    sealed = JSON.parse(readFileSync(path, 'utf8'));
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    if (code === 'ENOENT') {
      throw new LeashError('vault_error', 'no-wallet', `There is no wallet at ${path}. Make one with \`leash init\`.`, {
        suggested_command: 'leash init',
      });
    }
    if (code) throw new LeashError('vault_error', 'vault-unreadable', `${path} cannot be read (${code}).`);
    throw new LeashError('vault_error', 'vault-damaged', damaged);
  }
  if (sealed?.header?.format !== 'leash-vault') throw new LeashError('vault_error', 'vault-damaged', damaged);
  const { version, kdf } = sealed.header;
  if (version !== 1) {
    throw new LeashError('vault_error', 'vault-too-new', `${path} was written by a newer Leash. Upgrade to open it.`);
  }
  if (typeof kdf?.salt !== 'string' || !isAffordable(kdf))
    throw new LeashError('vault_error', 'vault-damaged', damaged);
  return sealed;
}
