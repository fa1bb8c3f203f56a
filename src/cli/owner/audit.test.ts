import { expect, test } from 'vitest';
import { csvLine } from './audit.ts';

test('a cell that a spreadsheet would run stays text', () => {
  const entry = {
    seq: 1,
    at: '+1',
    type: '=A1',
    agent: '\t@x',
    account: '-2',
    chain: 'a,"b"',
    data: { m: '\n' },
    mac: 'f',
  };
  expect(csvLine(entry)).toBe(`"1","'+1","'=A1","'@x","'-2","a,""b""","{""m"":""\\n""}","f"\r\n`);
});
