import { randomInt } from 'node:crypto';
import { LeashError } from '../../money/errors.ts';
import type { Context } from '../command.ts';
import { passphraseFileOf } from '../passphrase.ts';
import { ask, tell } from '../prompt.ts';
import { paint } from '../show/style.ts';
import { canAsk } from '../terminal.ts';

const maxShowings = 3;
const wordsToConfirm = 3;
const [enterOtherScreen, leaveOtherScreen] = ['\x1b[?1049h\x1b[H\x1b[2J', '\x1b[2J\x1b[?1049l'];

function card(words: string[]): string {
  const cells = words.map((word, at) => `${`${at + 1}`.padStart(4)}. ${paint('bold', word.padEnd(9))}`);
  return [
    'This is the recovery phrase. Write it on paper, in order.',
    'It is the only way back if this machine is lost, and whoever has it can take everything.',
    '',
    cells.map((cell, at) => cell + (at % 4 === 3 ? '\n' : '')).join(''),
  ].join('\n');
}

async function wordsAreRight(words: string[]): Promise<boolean> {
  const places = new Set<number>();
  while (places.size < wordsToConfirm) places.add(randomInt(words.length));
  for (const at of [...places].sort((a, b) => a - b)) {
    if ((await ask(`Word ${at + 1}: `, { hidden: true })).trim().toLowerCase() !== words[at]) return false;
  }
  return true;
}

/** Shown on the terminal's other screen, so that it stays out of the scrollback. */
async function showAndConfirm(words: string[]): Promise<void> {
  for (let showing = 1; showing <= maxShowings; showing++) {
    tell(enterOtherScreen + (showing > 1 ? 'That was not the word. Check your copy.\n\n' : '') + card(words));
    await ask('Press Enter once it is written down. ').finally(() => process.stderr.write(leaveOtherScreen));
    tell(`To check your copy, type ${wordsToConfirm} of its words. They are not shown.`);
    if (await wordsAreRight(words)) return;
  }
  throw new LeashError('aborted', 'phrase-not-confirmed', 'The phrase was not confirmed, so nothing was made.');
}

/** Has a person write a new phrase down before it is used. With a passphrase file, nobody is asked anything. */
export async function confirmPhrase(context: Context, phrase: string): Promise<void> {
  if (canAsk() && !passphraseFileOf(context)) await showAndConfirm(phrase.split(' '));
}

/** For a phrase that nobody confirmed: shows it on a terminal, and elsewhere gives the note that says how to see it. */
export function phraseNote(context: Context, phrase: string, account: string): string | undefined {
  if (!canAsk()) {
    return `The recovery phrase is shown only on a terminal. Before you deposit, see it with \`leash account export ${account}\` and write it down.`;
  }
  if (passphraseFileOf(context)) tell(card(phrase.split(' ')));
  return undefined;
}
