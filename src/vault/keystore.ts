import { createDecipheriv, pbkdf2 } from 'node:crypto';
import { promisify } from 'node:util';
import { keccak256 } from 'viem/utils';
import { invalid, isLeashError } from '../money/errors.ts';
import { isAffordable } from './sealed.ts';
import { scryptKey } from './vault.ts';

/** The `crypto` member of a version 3 keystore, as geth and Foundry write it. */
interface Encrypted {
  cipher: string;
  ciphertext: string;
  cipherparams: { iv: string };
  kdf: string;
  kdfparams: { salt: string; n: number; r: number; p: number; c: number; prf: string };
  mac: string;
}

const maxPbkdf2Rounds = 10_000_000;

const bytes = (hex: string): Buffer => Buffer.from(hex.replace(/^0x/, ''), 'hex');

function deriveKey({ kdf, kdfparams: { salt, n, r, p, c, prf } }: Encrypted, password: string): Promise<Buffer> {
  if (kdf === 'scrypt' && isAffordable({ N: n, r, p })) return scryptKey(password, bytes(salt), { N: n, r, p });
  if (kdf === 'pbkdf2' && prf === 'hmac-sha256' && c <= maxPbkdf2Rounds) {
    return promisify(pbkdf2)(password, bytes(salt), c, 32, 'sha256');
  }
  const supported = `standard scrypt up to 256 MB, or PBKDF2-SHA256 up to ${maxPbkdf2Rounds} rounds`;
  throw invalid('bad-keystore', `Leash reads keystores that use ${supported}. Import this one's private key instead.`);
}

export async function decryptKeystore(
  json: string,
  password: string | undefined,
): Promise<{ privateKey: string; claimedAddress?: string }> {
  try {
    const file: { version: unknown; address?: string; crypto?: Encrypted; Crypto?: Encrypted } = JSON.parse(json);
    const encrypted = file.crypto ?? file.Crypto;
    if (Number(file.version) !== 3 || encrypted?.cipher !== 'aes-128-ctr') throw new RangeError();
    if (password === undefined) throw invalid('keystore-password-missing', 'A keystore needs its password.');
    const key = await deriveKey(encrypted, password);
    const ciphertext = bytes(encrypted.ciphertext);
    if (!bytes(encrypted.mac).equals(keccak256(Buffer.concat([key.subarray(16), ciphertext]), 'bytes'))) {
      throw invalid('wrong-keystore-password', "That is not the keystore's password.");
    }
    const decipher = createDecipheriv('aes-128-ctr', key.subarray(0, 16), bytes(encrypted.cipherparams.iv));
    // Old clients dropped a key's leading zeros.
    const privateKey = decipher.update(ciphertext).toString('hex').padStart(64, '0');
    return { privateKey, claimedAddress: file.address?.trim() };
  } catch (thrown) {
    if (isLeashError(thrown)) throw thrown;
    throw invalid('bad-keystore', 'That is not a whole version 3 keystore, as geth and Foundry write it.');
  }
}
