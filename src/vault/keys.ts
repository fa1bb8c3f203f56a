import { createHash, pbkdf2Sync } from 'node:crypto';
import { english, generateMnemonic, HDKey, privateKeyToAddress } from 'viem/accounts';
import { invalid } from '../money/errors.ts';
import type { Hex } from '../money/token.ts';
import type { StoredAccount } from './contents.ts';
import { decryptKeystore } from './keystore.ts';

// No message here quotes its input, which is a secret even when it is mistyped.

export type Key = Omit<StoredAccount, 'name'>;

export const newPhrase = (): string => generateMnemonic(english);

export const pathOf = (index: number): string => `m/44'/60'/0'/0/${index}`;

/** A phrase that was shown in columns is pasted as `1. a 7. g 2. b …`, so numbers give the order where all have one. */
function wordsOf(typed: string): string[] {
  const matches = [
    ...typed
      .normalize('NFKC')
      .toLowerCase()
      .matchAll(/(?:(\d{1,3})[^\p{L}\d]{0,16})?(\p{L}+)/gu),
  ];
  if (matches.every((match) => match[1])) matches.sort((a, b) => Number(a[1]) - Number(b[1]));
  return matches.map((match) => match[2] ?? '');
}

function hasChecksum(indexes: number[]): boolean {
  const checksumBits = indexes.length / 3;
  const bits = indexes.reduce((all, index) => (all << 11n) | BigInt(index), 0n);
  const entropy = Buffer.from((bits >> BigInt(checksumBits)).toString(16).padStart(checksumBits * 8, '0'), 'hex');
  const expected = createHash('sha256').update(entropy).digest().readUInt8(0) >> (8 - checksumBits);
  return BigInt.asUintN(checksumBits, bits) === BigInt(expected);
}

/** The one spelling of a BIP-39 phrase, however it was pasted. */
export function parsePhrase(typed: string): string {
  const words = wordsOf(typed);
  if (![12, 15, 18, 21, 24].includes(words.length)) {
    throw invalid('bad-phrase', `A recovery phrase has 12, 15, 18, 21 or 24 words; this has ${words.length}.`);
  }
  const indexes = words.map((word) => english.indexOf(word));
  if (indexes.includes(-1)) {
    throw invalid(
      'bad-phrase',
      `Word ${indexes.indexOf(-1) + 1} is not in the English BIP-39 list. Check its spelling.`,
    );
  }
  if (!hasChecksum(indexes)) {
    throw invalid('bad-phrase', 'The phrase fails its checksum: a word is wrong, or two have changed places.');
  }
  return words.join(' ');
}

function keyFromPrivateKey(typed: string): Key {
  const digits = /^(?:0x)?([0-9a-f]{64})$/.exec(typed.trim().toLowerCase())?.[1];
  if (!digits) throw invalid('bad-private-key', 'A private key is 64 hex digits, with or without 0x.');
  const privateKey: Hex = `0x${digits}`;
  try {
    return { address: privateKeyToAddress(privateKey), privateKey };
  } catch {
    throw invalid('bad-private-key', 'That number is outside the range of private keys.');
  }
}

export function keyFromPhrase(typed: string, index = 0): Key {
  const phrase = parsePhrase(typed);
  const seed = pbkdf2Sync(phrase, 'mnemonic', 2048, 64, 'sha512');
  const { privateKey } = HDKey.fromMasterSeed(seed).derive(pathOf(index));
  return { ...keyFromPrivateKey(Buffer.from(privateKey ?? []).toString('hex')), derived: { phrase, index } };
}

/** Reads whichever the owner has: a phrase, a private key or a keystore's JSON. */
export async function importKey(secret: string, options: { index?: number; password?: string } = {}): Promise<Key> {
  // A key is often copied with its quotes, or as a line of a .env file.
  const text = secret.trim().replace(/^(?:export )?(?:\w+ ?= ?)?(["']?)((?:0x)?[0-9a-f]{32,})\1[,;]?$/i, '$2');
  const isKeystore = text.startsWith('{');
  if (!isKeystore && !/^(0x\S*|[0-9a-f]+)$/i.test(text)) return keyFromPhrase(text, options.index);
  if (options.index) throw invalid('index-needs-phrase', 'Only a phrase has further addresses; leave the index out.');
  if (!isKeystore) return keyFromPrivateKey(text);
  const { privateKey, claimedAddress } = await decryptKeystore(text, options.password);
  const key = keyFromPrivateKey(privateKey);
  // A keystore's MAC leaves out the IV, so a damaged one decrypts to another key without complaint.
  if (claimedAddress && !key.address.toLowerCase().endsWith(claimedAddress.toLowerCase())) {
    throw invalid('bad-keystore', 'The keystore is damaged: its key is not that of the address it names.');
  }
  return key;
}
