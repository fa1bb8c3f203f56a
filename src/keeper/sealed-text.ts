import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import type { Keeper } from './keeper.ts';

// The ledger is not encrypted, and a request may carry a secret that has to outlive a restart, such as a header.

const keyOf = (keeper: Keeper): Buffer =>
  createHmac('sha256', keeper.vault.contents.ledgerKey).update('sealed text').digest();

export function sealText(keeper: Keeper, text: string): string {
  const iv = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', keyOf(keeper), iv);
  const body = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]);
  return Buffer.concat([iv, cipher.getAuthTag(), body]).toString('base64');
}

export function unsealText(keeper: Keeper, sealed: string): string {
  const bytes = Buffer.from(sealed, 'base64');
  const decipher = createDecipheriv('aes-256-gcm', keyOf(keeper), bytes.subarray(0, 12)).setAuthTag(
    bytes.subarray(12, 28),
  );
  return Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString('utf8');
}
