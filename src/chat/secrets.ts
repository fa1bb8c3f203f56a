import { english, privateKeyToAddress } from 'viem/accounts';
import type { Connection } from '../client/connection.ts';
import { dataOf, ownerCall } from '../client/owner.ts';
import { invalid, type LeashError } from '../money/errors.ts';

const maxMessageLength = 16_000;
const phraseLength = 12;
/** Anything shorter is a placeholder, like the keys that local servers take, and would match ordinary words. */
const minSecretLength = 8;

function holdsSecret(): LeashError {
  const message =
    'That seems to hold a passphrase, key or recovery phrase, so it was not sent or saved. The agent never needs one.';
  return invalid('secret-in-message', message);
}

function holdsPhrase(text: string): boolean {
  const words = new Set(english);
  let run = 0;
  for (const word of text.toLowerCase().match(/\p{L}+/gu) ?? []) {
    run = words.has(word) ? run + 1 : 0;
    if (run === phraseLength) return true;
  }
  return false;
}

/** Refuses a message that must not be stored or sent to a provider. */
export function checkMessage(text: string, secrets: (string | undefined)[]): void {
  if (text.trim() === '') throw invalid('empty-message', 'The message is empty.');
  if (text.length > maxMessageLength) {
    throw invalid('message-too-long', `A message can have at most ${maxMessageLength} characters.`);
  }
  if (
    holdsPhrase(text) ||
    secrets.some((secret) => secret && secret.length >= minSecretLength && text.includes(secret))
  ) {
    throw holdsSecret();
  }
}

function addressOf(digits: string): string | undefined {
  try {
    return privateKeyToAddress(`0x${digits}`);
  } catch {
    // Zero, or past the curve's order: no key.
    return undefined;
  }
}

/** A private key looks like a transaction hash, so only the wallet's own can be told: by the address that it gives. */
export async function checkForOwnKeys(wallet: Connection, text: string): Promise<void> {
  const addresses = (text.match(/[0-9a-f]{64}/gi) ?? []).map(addressOf);
  if (addresses.length === 0) return;
  const { accounts } = dataOf(await ownerCall(wallet, 'account_list', {}));
  if (accounts.some(({ address }) => addresses.includes(address))) throw holdsSecret();
}
