import { english } from 'viem/accounts';
import { invalid } from '../money/errors.ts';

const maxMessageLength = 16_000;
const phraseLength = 12;
/** Anything shorter is a placeholder, like the keys that local servers take, and would match ordinary words. */
const minSecretLength = 8;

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
    const message =
      'That seems to hold a passphrase, key or recovery phrase, so it was not sent or saved. The agent never needs one.';
    throw invalid('secret-in-message', message);
  }
}
