import { type BinaryLike, createHmac, randomBytes, scrypt, scryptSync, timingSafeEqual } from 'node:crypto';
import { invalid, LeashError } from '../money/errors.ts';
import { writeDurably } from '../money/files.ts';
import type { VaultContents } from './contents.ts';
import { type Kdf, readSealed, type SaltedKdf, scryptOptions, seal, unseal } from './sealed.ts';

export type { Kdf };

export interface Vault {
  /** A new object after every change, so its identity can key a cache. */
  readonly contents: VaultContents;
  /** Changes a copy and writes it to disk; only then does `contents` show it. If either throws, nothing changed. */
  update(change: (draft: VaultContents) => void): void;
  changePassphrase(next: string): Promise<void>;
  /** The text of a vault file with these contents, whatever has happened to the one on disk. */
  sealed(): string;
  /** Whether this is the passphrase. It is quick, so the caller must slow down guesses. */
  accepts(passphrase: string): boolean;
}

/** 64 MB, twice over. */
const defaultKdf: Kdf = { N: 2 ** 16, r: 8, p: 2 };
export const minPassphraseLength = 8;

/** Keyboards spell one accented letter in several ways. */
const normal = (passphrase: string): string => passphrase.normalize('NFKC');
const salted = ({ N, r, p }: Kdf): SaltedKdf => ({ N, r, p, salt: randomBytes(16).toString('hex') });

export function checkNewPassphrase(passphrase: string): void {
  if ([...normal(passphrase).trim()].length >= minPassphraseLength) return;
  throw invalid('weak-passphrase', `A passphrase needs at least ${minPassphraseLength} characters. Use several words.`);
}

export function scryptKey(secret: string, salt: BinaryLike, kdf: Kdf): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    scrypt(secret, salt, 32, scryptOptions(kdf), (error, key) => (error ? reject(error) : resolve(key)));
  });
}

export function walletExists(path: string): LeashError {
  const advice = 'It is never overwritten; for another wallet, set LEASH_HOME to another folder.';
  return new LeashError('vault_error', 'wallet-exists', `There is already a wallet at ${path}. ${advice}`);
}

/** Puts a vault's file in place, unless one is there. Of two that race, one wins. */
export function placeVault(path: string, sealedText: string): void {
  try {
    writeDurably(path, sealedText, { keepExisting: true });
  } catch (thrown) {
    throw (thrown as NodeJS.ErrnoException).code === 'EEXIST' ? walletExists(path) : thrown;
  }
}

export function createVault(path: string, passphrase: string, contents: VaultContents, cost = defaultKdf): void {
  checkNewPassphrase(passphrase);
  const kdf = salted(cost);
  placeVault(path, seal(contents, kdf, scryptSync(normal(passphrase), kdf.salt, 32, scryptOptions(kdf))));
}

interface Lock {
  kdf: SaltedKdf;
  key: Buffer;
  proof: Buffer;
}

const proofOf = (passphrase: string, key: Buffer): Buffer =>
  createHmac('sha256', key).update(normal(passphrase)).digest();

async function lockFor(passphrase: string, kdf: SaltedKdf): Promise<Lock> {
  const key = await scryptKey(normal(passphrase), kdf.salt, kdf);
  return { kdf, key, proof: proofOf(passphrase, key) };
}

export async function openVault(path: string, passphrase: string): Promise<Vault> {
  const sealed = readSealed(path);
  let lock = await lockFor(passphrase, sealed.header.kdf);
  let contents = unseal(sealed, lock.key);
  return {
    get contents() {
      return contents;
    },
    update(change) {
      const draft = structuredClone(contents);
      change(draft);
      writeDurably(path, seal(draft, lock.kdf, lock.key));
      contents = draft;
    },
    async changePassphrase(next) {
      checkNewPassphrase(next);
      const nextLock = await lockFor(next, salted(lock.kdf));
      writeDurably(path, seal(contents, nextLock.kdf, nextLock.key));
      lock = nextLock;
    },
    sealed: () => seal(contents, lock.kdf, lock.key),
    accepts: (typed) => timingSafeEqual(proofOf(typed, lock.key), lock.proof),
  };
}
