import { openSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { isatty, ReadStream } from 'node:tty';
import { invalid, LeashError } from '../money/errors.ts';
import { quoted } from '../money/text.ts';
import { wrap } from './show/wrap.ts';

const maxSecretBytes = 65_536;

export const declined = (): LeashError => new LeashError('aborted', 'declined', 'You declined, so nothing was done.');

export const needsTerminal = (message: string): LeashError => new LeashError('tty_required', 'tty-required', message);

/** Says something to the person, beside the result on stdout. */
export function tell(text: string): void {
  process.stderr.write(`${wrap(text, process.stderr.columns)}\n`);
}

/** When stdin is a pipe that carries a secret, the keyboard is still at /dev/tty. */
function openKeyboard(otherwise: string): NodeJS.ReadStream {
  try {
    if (isatty(2)) return isatty(0) ? process.stdin : new ReadStream(openSync('/dev/tty', 'r'));
  } catch {
    // The process has no controlling terminal.
  }
  throw needsTerminal(otherwise);
}

/** One typed line. Ctrl-C and Ctrl-D decline. `otherwise` is the error's message off a terminal. */
export function ask(question: string, options: { hidden?: boolean; otherwise?: string } = {}): Promise<string> {
  const input = openKeyboard(options.otherwise ?? 'This needs a terminal.');
  const output = options.hidden ? undefined : process.stderr;
  const lines = createInterface({ input, output, terminal: true, historySize: 0, prompt: question });
  if (options.hidden) process.stderr.write(question);
  else lines.prompt();
  return new Promise((resolve, reject) => {
    let answer: string | undefined;
    lines.once('line', (line) => {
      answer = line;
      lines.close();
    });
    lines.once('close', () => {
      if (input !== process.stdin) input.destroy();
      if (options.hidden || answer === undefined) tell('');
      if (answer === undefined) reject(declined());
      else resolve(answer);
    });
  });
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await ask(`${question} [y/N] `).catch(() => '')).trim());
}

/** Text as editors and shells save it: UTF-8 or UTF-16, less the byte-order mark and the line ends at its end. */
function savedText(bytes: Buffer): string {
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8';
  return new TextDecoder(encoding).decode(bytes).replace(/[\r\n]+$/, '');
}

async function readStdin(): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > maxSecretBytes) throw invalid('input-too-large', 'There is more than 64 KB on stdin.');
  }
  return savedText(bytes);
}

/** A secret from a hidden prompt, or from stdin when that is not a terminal. */
export async function askSecret(what: string, { mayBeEmpty = false } = {}): Promise<string> {
  const secret = isatty(0) ? await ask(`${what}: `, { hidden: true }) : await readStdin();
  if (secret.trim() === '' && !mayBeEmpty)
    throw invalid('missing-secret', `${what}: nothing was given. Type it, or pipe it to stdin.`);
  return secret;
}

export function readSecretFile(path: string, what: string): string {
  let text: string;
  try {
    text = savedText(readFileSync(path));
  } catch (error) {
    // The path is left out: a common slip is to give the secret itself in its place.
    throw invalid('file-unreadable', `The ${what} file cannot be read (${(error as NodeJS.ErrnoException).code}).`);
  }
  if (text === '') throw invalid('file-empty', `The ${what} file ${quoted(path)} is empty.`);
  return text;
}
