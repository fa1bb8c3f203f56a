import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { harnessFiles } from './harness.ts';
import { judgeRows } from './harness-check.ts';
import { keptRows, rowsOff } from './harness-rows.ts';

const program = '/opt/leash.cjs';
const launch = {
  name: 'leash',
  command: 'node',
  args: [program, 'mcp'],
  env: { LEASH_HOME: '/h', LEASH_TOKEN_FILE: '/t' },
};
const [, patchFile] = harnessFiles(launch, '/profile');

/** Composes as the harness documents it: a patch replaces a row's keys whole, or inserts rows. */
function dumpWith(...later) {
  const rows = [
    ...Object.entries(keptRows).map(([id, name]) => ({ id, name: `@deepseek-ai/${name}` })),
    ...rowsOff.map((id) => ({ id, name: `@deepseek-ai/dsh-${id}` })),
  ];
  for (const { insert, ...patch } of [...parse(patchFile.merge('')), ...later]) {
    if (insert) rows.push(...insert);
    else
      Object.assign(
        rows.find(({ id }) => id === patch.id),
        patch,
      );
  }
  return stringify(rows).replaceAll('JS:', '!!js ');
}

const failures = (dump) => judgeRows(dump, program).flatMap(({ name, status }) => (status === 'fail' ? name : []));

test('the profile passes', () => expect(failures(dumpWith())).toEqual([]));

test.each([
  ['tool-new', { insert: [{ id: 'tool-new', name: '@deepseek-ai/dsh-tool-new' }] }],
  ['tool-off', { insert: [{ id: 'tool-off', name: 'x', disabled: true }] }],
  ['undefined', { insert: [{ name: 'no-id' }] }],
  ['tool-bash', { id: 'tool-bash', disabled: false }],
  ['tool-bash', { id: 'tool-bash', disabled: 'JS:true' }],
  ['timer', { id: 'timer', name: '@deepseek-ai/dsh-tool-bash' }],
  ['sandbox-policy', { id: 'sandbox-policy', config: { mode: 'JS:read-only' } }],
  ['approval', { id: 'approval', config: { policy: 'never' } }],
  ['approval', { id: 'approval', disabled: true }],
  ['tools', { id: 'tools', config: { mode: 'both' } }],
  ['mcp-leash', { id: 'mcp-leash', config: { transport: 'stdio', args: ['other-server'] } }],
])('fails %s after %j', (row, patch) => expect(failures(dumpWith(patch))).toEqual([row]));

test('fails a dump without the wallet or the fixed rows', () => {
  expect(failures('[]')).toEqual(['mcp-leash', 'sandbox-policy', 'approval', 'tools', 'agent-loop']);
});

test("writing again keeps the owner's own patches and replaces ours", () => {
  const own = '# my model\n- id: agent-default-model\n  config:\n    model: !!js process.env.MODEL\n';
  const once = patchFile.merge(`${own}- id: tool-bash\n  disabled: false\n`);
  expect(once).toBe(own + patchFile.merge(''));
  expect(patchFile.merge(once)).toBe(once);
});
