import { invalid, isLeashError } from '../../money/errors.ts';
import { ask, tell } from '../prompt.ts';
import { paint } from '../show/style.ts';

const maxTries = 5;

export const heading = (text: string): void => tell(`\n${paint('bold', text)}`);

/** Tries again after a failure that the person can put right. Ctrl-C is not one. */
export async function patiently<T>(attempt: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (thrown) {
      const mendable = isLeashError(thrown) && ['validation_error', 'rpc_error'].includes(thrown.error);
      if (!mendable || tries === maxTries) throw thrown;
      // Its advice to run `leash model` is no use to someone who is doing just that.
      tell(paint('red', thrown.message.replace(/(?<=\.) [^.]*`leash model`[^.]*\./, '')));
    }
  }
}

/** Asks until `parse` takes the answer. Enter alone gives `usual`. */
export function askFor<T>(question: string, usual: string, parse: (typed: string) => T): Promise<T> {
  return patiently(async () => parse((await ask(`${question} [${usual}]: `)).trim() || usual));
}

export const numbered = (labels: string[]): void =>
  tell(labels.map((label, at) => `${paint('cyan', `${at + 1}`.padStart(3))}  ${label}`).join('\n'));

/** A numbered menu. The first choice is the usual one, unless another is named. */
export function choose<Key extends string>(title: string, choices: Record<Key, string>, usual?: Key): Promise<Key> {
  const keys = Object.keys(choices) as Key[];
  heading(title);
  numbered(Object.values(choices));
  return askFor('Choose', `${usual ? keys.indexOf(usual) + 1 : 1}`, (typed) => {
    const key = keys[Number(typed) - 1] ?? keys.find((name) => name === typed.toLowerCase());
    if (key) return key;
    throw invalid('bad-choice', `Type a number from 1 to ${keys.length}.`);
  });
}
