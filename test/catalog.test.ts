// Every surface is made from the catalog. This reads each one back from the built program.
import { join } from 'node:path';
import { asSchema } from 'ai';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { inputSchema } from '../src/catalog/fields.ts';
import { operationNames, operations } from '../src/catalog/operations.ts';
import { ownerOperations } from '../src/catalog/owner-operations.ts';
import { errorCodes } from '../src/money/errors.ts';
import { mcpOnStdio } from './support/mcp.ts';
import { checkout, output } from './support/outside.ts';

const home = join(checkout, 'dist/no-wallet');
const leash = (...args) =>
  output([process.execPath, join(checkout, 'dist/leash.cjs'), ...args], { env: { LEASH_HOME: home } });
const spelled = ([name, field]) =>
  field.positional ? name.toUpperCase() : `--${field.option ?? name.replaceAll('_', '-')}`;

test('CLI help, MCP tools, the library, AI tools and the skill agree with the catalog', async () => {
  const client = await mcpOnStdio('modern', { LEASH_HOME: home });
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  const { hello, ...methods } = (await import('../dist/library/index.mjs')).openWallet({ home });
  const aiTools = await (await import('../dist/library/ai.mjs')).walletTools({ home });
  const skill = await leash('skill');
  const skillLines = [...skill.matchAll(/^- `leash ([a-z0-9]+(?: [a-z]+)?)(.*?)`: (.*)$/gm)];

  expect(tools.map(({ name }) => name)).toEqual(operationNames);
  expect(Object.keys(methods)).toEqual(operationNames);
  expect(Object.keys(aiTools)).toEqual(operationNames);
  expect(skillLines.map(([, words]) => words.replace(' ', '_')).sort()).toEqual(operationNames.toSorted());
  expect(operationNames.filter((name) => name in ownerOperations)).toEqual([]);
  expect(Buffer.byteLength(JSON.stringify({ tools }))).toBeLessThan(16_000);

  for (const [index, name] of operationNames.entries()) {
    const { description, fields, effect, examples } = operations[name];
    expect(tools[index]).toMatchObject({ description, inputSchema: inputSchema(fields) });
    expect(tools[index].annotations.readOnlyHint === true).toBe(effect === 'read');
    expect(aiTools[name].description).toBe(description);
    expect(await asSchema(aiTools[name].inputSchema).jsonSchema).toEqual(inputSchema(fields));
    expect((await methods[name]()).command).toBe(name.replace('_', '.'));

    const help = await leash(...name.split('_'), '--help');
    const [, , usage, taught] = skillLines.find(([, words]) => words === name.replace('_', ' '));
    expect(taught).toBe(description);
    for (const text of [description, ...examples]) expect(help).toContain(text);
    for (const field of Object.entries(fields)) {
      expect(help).toContain(spelled(field));
      expect(usage + skill.replace(/^- .*/gm, '')).toContain(spelled(field));
    }
  }

  expect(parse(skill.split('---')[1])).toEqual({ name: 'leash', description: expect.stringMatching(/^.{1,1024}$/) });
  for (const [code, advice] of Object.entries(errorCodes)) expect(skill).toContain(`\`${code}\` | ${advice}`);
  expect(skill).not.toContain('--policy-bypass');
});

test("the sandbox's skill has no command that would reach the real wallet", async () => {
  expect((await leash('skill', '--sandbox')).match(/(^|`)leash (?!--sandbox).*/gm)).toBeNull();
});
