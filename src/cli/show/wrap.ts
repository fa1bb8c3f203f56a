import { widthOf } from './style.ts';

/** An address with its brackets must fit beside the indent. */
const leastRoom = 45;

/** A word with the spaces before it. A command counts as one word, so that it can be copied. */
const word = / {2,}\S*(?:leash|chmod) \S.*| *(?:`[^`]*`|\S)+/g;

function wrapLine(line: string, columns: number): string {
  const lines = [''];
  let indent = 0;
  const indented = (text: string): string => ' '.repeat(Math.max(0, Math.min(indent, columns - widthOf(text)))) + text;
  for (const piece of line.match(word) ?? []) {
    const current = lines.pop() as string;
    const start = widthOf(current) + piece.search(/\S/);
    if (current && widthOf(current + piece) > columns) lines.push(current, indented(piece.trimStart()));
    else lines.push(current + piece);
    if (lines.length === 1 && piece.startsWith('  ') && start <= columns - leastRoom) indent = start;
  }
  return lines.join('\n');
}

/** Breaks long lines between words and under their last column, where a terminal would cut through an address. */
export function wrap(text: string, columns: number | undefined): string {
  if (!columns) return text;
  return text
    .split('\n')
    .map((line) => (widthOf(line) > columns ? wrapLine(line, columns) : line))
    .join('\n');
}
