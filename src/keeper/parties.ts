import type { Contact } from '../catalog/results.ts';
import { parseAddress } from '../money/address.ts';
import { invalid } from '../money/errors.ts';
import { nearest, quoted } from '../money/text.ts';
import type { Address } from '../money/token.ts';
import type { Settings } from './settings.ts';

export function contactsOf({ policy }: Settings): Contact[] {
  return Object.entries(policy?.recipients ?? {}).map(([name, address]) => ({ name, address }));
}

export function accountsOf({ stored }: Settings): Contact[] {
  return stored.accounts.map(({ name, address }) => ({ name, address }));
}

export function nameOf(settings: Settings, address: Address): string | undefined {
  return [...contactsOf(settings), ...accountsOf(settings)].find((known) => known.address === address)?.name;
}

/** Reads `0x…`, `@contact` or the name of one of the wallet's accounts. */
export function resolveParty(settings: Settings, typed: string): { address: Address; name?: string } {
  const text = typed.trim();
  const [contacts, accounts] = [contactsOf(settings), accountsOf(settings)];
  const wanted = text.replace(/^@/, '').toLowerCase();
  if (/^0x[0-9a-f]{8}/i.test(text)) {
    const address = parseAddress(text);
    return { address, name: nameOf(settings, address) };
  }
  const party = (text.startsWith('@') ? [...contacts, ...accounts] : accounts).find(
    ({ name }) => name.toLowerCase() === wanted,
  );
  if (party) return party;
  const close = nearest(
    wanted,
    contacts.map(({ name }) => name),
  );
  throw invalid(
    'unknown-recipient',
    `${quoted(text)} is not an address (0x and 40 hex digits), an @contact or one of the wallet's accounts.${close ? ` Did you mean @${close}?` : ''} \`leash book list\` shows who can be paid.`,
  );
}
