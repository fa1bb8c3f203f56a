import { renderUnicodeCompact } from 'uqr';
import { coloured } from './style.ts';

/** White on black is set outright, since on a light theme the code would come out inverted. */
export function qrCode(text: string): string {
  const lines = renderUnicodeCompact(text, { border: 2 }).split('\n');
  return lines.map((line) => (coloured ? `\x1b[97;40m${line}\x1b[0m` : line)).join('\n');
}
