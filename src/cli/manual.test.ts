import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkInput } from '../catalog/fields.ts';
import { operationNames } from '../catalog/operations.ts';
import { nameOf } from './command.ts';
import { manual } from './manual.ts';
import { parseArguments } from './parse.ts';
import { commands } from './table.ts';

test('docs/commands.md is current (if not, run node scripts/commands-doc.mjs)', () => {
  expect(readFileSync('docs/commands.md', 'utf8')).toBe(manual(commands));
});

test('the agent commands are exactly the catalog, and no words are taken twice', () => {
  expect(commands.filter(({ group }) => group === 'agent').map(nameOf)).toEqual(operationNames);
  expect(new Set(commands.map(({ words }) => words)).size).toBe(commands.length);
});

test.each(commands.map((command) => [command.words, command]))('the examples of `leash %s` parse', (words, command) => {
  expect(command.examples.length).toBeGreaterThan(0);
  for (const example of command.examples) {
    expect(example.startsWith(words)).toBe(true);
    const typed = example.slice(words.length).replace(/ [<>|].*/, '');
    const argv = (typed.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replaceAll('"', ''));
    const { json, sandbox, passphrase_file, ...input } = parseArguments(command, argv);
    expect(() => checkInput(command.fields, input), example).not.toThrow();
  }
});
