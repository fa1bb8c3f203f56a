import { expect, test } from 'vitest';
import { forSandbox } from './show.entry.ts';
import { wrap } from './wrap.ts';

const address = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8';

test('addresses and commands stay whole, under their column', () => {
  const text = `  Because  it pays a stranger, ${address}. Run \`leash book add carol ADDRESS\` first.`;
  expect(wrap(text, 60).split('\n')).toEqual([
    '  Because  it pays a stranger,',
    `           ${address}. Run`,
    '           `leash book add carol ADDRESS` first.',
  ]);
  expect(wrap(`Try:  leash approve set USDC ${address} 10`, 60)).toContain(`leash approve set USDC ${address} 10`);
  expect(wrap(text, undefined)).toBe(text);
});

test('the agent named leash in a table is not taken for a command', () => {
  const row = 'chat-1  leash  base  confirmed  Send 2 USDC to alice';
  expect(forSandbox(`${row}\n  leash ledger`)).toBe(`${row}\n  leash --sandbox ledger`);
  expect(wrap(row, 46)).toBe('chat-1  leash  base  confirmed  Send 2 USDC to\nalice');
});
