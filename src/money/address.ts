import { getAddress } from 'viem/utils';
import { invalid } from './errors.ts';
import { quoted } from './text.ts';
import type { Address } from './token.ts';

export const zeroAddress: Address = '0x0000000000000000000000000000000000000000';

/** Reads a typed address. Mixed case must be a right checksum; all lower or all upper case carries none. */
export function parseAddress(typed: string): Address {
  const text = typed.trim();
  if (!/^0x[0-9a-fA-F]{40}$/.test(text)) {
    throw invalid('bad-address', `${quoted(typed)} is not an address. An address is 0x and 40 hex digits.`);
  }
  const address = getAddress(text.toLowerCase());
  const digits = text.slice(2);
  if (text !== address && digits !== digits.toLowerCase() && digits !== digits.toUpperCase()) {
    throw invalid('bad-checksum', `${text} fails its checksum, so it may be mistyped. Copy it again from its source.`);
  }
  if (address === zeroAddress) throw invalid('zero-address', 'That is the zero address; money sent there is lost.');
  return address;
}

/** Poisoned addresses match a real one at both ends, which is all that most people check. */
export function looksLike(address: Address, known: Address): boolean {
  const ends = (whole: Address): string => (whole.slice(2, 6) + whole.slice(-4)).toLowerCase();
  return address !== known && ends(address) === ends(known);
}
