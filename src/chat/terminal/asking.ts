import type { Answer, Ask, Question } from '../events.ts';
import type { Keyboard } from './keyboard.ts';
import { briefRows, hanging } from './lines.ts';
import type { Screen } from './screen.ts';

/** The passphrase, once it has been given in this run. */
export interface Owner {
  passphrase?: string;
}

export interface Console {
  keyboard: Keyboard;
  screen: Screen;
  owner: Owner;
}

const maxTries = 3;

/** One typed line, or nothing. Ctrl-C at a question stops the whole turn. */
async function answer({ keyboard }: Console, prompt: string, signal: AbortSignal, hidden = false): Promise<string> {
  const line = await keyboard.read(prompt, { signal, hidden });
  if (line === 'interrupted') keyboard.interrupt();
  return typeof line === 'string' ? '' : line.text;
}

async function agrees(console: Console, question: Question, signal: AbortSignal): Promise<boolean> {
  const { screen } = console;
  const { paint } = screen.look;
  const title = question.kind === 'approval' ? 'Needs your approval' : 'The same payment again';
  screen.line(paint('yellow', hanging('? ', `${title}: ${question.description}`)));
  screen.line(question.kind === 'approval' ? briefRows(question.payment).join('\n') : hanging('  ', question.message));
  const prompt = paint('bold', question.kind === 'approval' ? 'Approve? [y/N] ' : 'Pay it again? [y/N] ');
  for (let tries = 0; tries < maxTries; tries++) {
    const typed = (await answer(console, prompt, signal)).trim();
    if (/^(y|yes|n|no|)$/i.test(typed)) return /^y/i.test(typed);
    screen.line('Type y or n.');
  }
  return false;
}

async function put(console: Console, question: Question, signal: AbortSignal): Promise<Answer> {
  const { owner, screen } = console;
  if (question.kind === 'approval' && question.problem) {
    owner.passphrase = undefined;
    screen.line(hanging('', question.problem));
  } else if (!(await agrees(console, question, signal))) return { yes: false };
  if (question.kind === 'repeat') return { yes: true };
  owner.passphrase ||= await answer(console, 'Passphrase (once for this run): ', signal, true);
  return owner.passphrase ? { yes: true, passphrase: owner.passphrase } : { yes: false };
}

/** Asks on the terminal. Only what is typed after a question has appeared can answer it. */
export function askOn(console: Console): Ask {
  return (question, signal) =>
    console.keyboard.fresh(signal, async () => {
      if (signal.aborted) return { yes: false };
      console.screen.working(false);
      const given = await put(console, question, signal);
      if (!signal.aborted) console.screen.working(true);
      return given;
    });
}
