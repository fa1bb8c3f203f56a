import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Margin } from './margin.ts';

function laidOut(pieces, width = 20) {
  const margin = new Margin('│ ', () => width);
  return pieces.map((piece) => margin.add(piece)).join('') + margin.end();
}

test('wraps between words, however the text arrives', () => {
  const expected = '│ You have 10 USDC\n│ left today.\n│ \n│   - alice\n';
  const text = '\nYou have 10 USDC left today.\n\n\n\n  - alice\n';
  expect(laidOut([text])).toBe(expected);
  expect(laidOut([...text])).toBe(expected);
});

test('no text gets a control character out, or a line without the margin, or one that the terminal would wrap', () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom(
      '\r',
      '\n',
      '\x1b[2K',
      '\x9b1A',
      '\b\b',
      '\u202e',
      '\t',
      ' '.repeat(30),
      'x'.repeat(45),
      '付'.repeat(15),
    ),
  );
  const holds = (pieces) => {
    for (const line of laidOut(pieces).split('\n').slice(0, -1)) {
      expect(line).toMatch(/^│ [^\p{Cc}\u202e]*$/u);
      expect([...line.replaceAll('付', 'xx')].length).toBeLessThanOrEqual(22);
    }
  };
  fc.assert(fc.property(fc.array(piece), holds), { seed: 5 });
});
