import { expect, test } from 'vitest';
import { fitted, portable, tokensIn } from './context.ts';

const turn = (n) => [
  { role: 'user', content: `question ${n}` },
  {
    role: 'assistant',
    content: [
      { type: 'reasoning', text: 'hm' },
      { type: 'text', text: '\n\n' },
      {
        type: 'tool-call',
        toolCallId: `c${n}`,
        toolName: 'balance',
        input: {},
        providerOptions: { openai: { itemId: 'x' } },
      },
    ],
  },
  {
    role: 'tool',
    content: [{ type: 'tool-result', toolCallId: `c${n}`, output: { type: 'text', value: 'x'.repeat(500) } }],
  },
];

test('drops the oldest turns whole, and never the present one', () => {
  const messages = [1, 2, 3].flatMap(turn);
  const size = tokensIn(turn(1));
  expect(fitted(messages, size * 3)).toEqual(messages);
  expect(fitted(messages, size * 3 - 1)).toEqual([2, 3].flatMap(turn));
  expect(fitted(messages, -5)).toEqual(turn(3));
});

test("another model gets the calls, without the first one's reasoning or ids", () => {
  const ported = portable([1, 1].flatMap(turn));
  expect(ported[1].content).toEqual([{ type: 'tool-call', toolCallId: 'call00001', toolName: 'balance', input: {} }]);
  expect([2, 4, 5].map((at) => ported[at].content[0].toolCallId)).toEqual(['call00001', 'call00002', 'call00002']);
});
