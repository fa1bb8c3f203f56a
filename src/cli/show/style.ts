import { isatty } from 'node:tty';
import { alignRows, type Row } from '../../client/describe.ts';

const codes = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };
export type Colour = keyof typeof codes;

/** Text may go to either stream, so both must be a terminal. */
export const coloured = isatty(1) && isatty(2) && !process.env.NO_COLOR && process.env.TERM !== 'dumb';

export const paint = (colour: Colour, text: string): string =>
  coloured && text ? `\x1b[${codes[colour]}m${text}\x1b[0m` : text;

// biome-ignore lint/suspicious/noControlCharactersInRegex: it finds our own colour codes
export const widthOf = (cell: string): number => cell.replace(/\x1b\[\d+m/g, '').length;

/** Aligned columns under a heading. A column that is empty in every row is left out. */
export function table(heading: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const columns = heading.map((_, at) => at).filter((at) => rows.some((row) => row[at]));
  const all = [heading.map((title) => paint('dim', title)), ...rows].map((row) => columns.map((at) => row[at] ?? ''));
  const widths = columns.map((_, at) => Math.max(...all.map((row) => widthOf(row[at] ?? ''))));
  const padded = (cell: string, at: number): string => cell + ' '.repeat((widths[at] ?? 0) - widthOf(cell));
  return all.map((row) => row.map(padded).join('  ').trimEnd());
}

export const facts = (rows: Row[]): string[] =>
  alignRows(rows, (padded, [label]) => paint(label === 'Warning' ? 'yellow' : 'dim', padded));

export const warnings = (sentences: string[]): string[] =>
  sentences.map((sentence) => `${paint('yellow', 'Warning:')} ${sentence}`);

export const done = (sentence: string): string => `${paint('green', '✓')} ${sentence}`;

export const counted = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;

/** Local time to the minute. */
export function when(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ');
}

/** Commands to type next, as lines that a shell takes as they are. */
export function nextSteps(steps: [command: string, purpose: string][]): string[] {
  const width = Math.max(...steps.map(([command]) => command.length));
  const lines = steps.map(([command, why]) => `  ${paint('cyan', command.padEnd(width))}  ${paint('dim', `# ${why}`)}`);
  return ['', paint('bold', 'Next'), ...lines];
}
