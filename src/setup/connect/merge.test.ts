import { parse as parseJsonc } from 'jsonc-parser';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { inOwnStyle, mergeJson, mergeYaml } from './merge.ts';

const entry = { command: '/opt/my node/node', args: ['a: b', '#c'], env: { LEASH_HOME: '/home/o/.leash' } };
const intoJson = (text) => inOwnStyle(text, (plain) => mergeJson('f.json', plain, 'leash', entry));
const intoYaml = (text) => inOwnStyle(text, (plain) => mergeYaml('f.yaml', plain, 'leash', entry));

describe('JSON', () => {
  test.each(['', '\n', '{}', '{"mcpServers":null}', '{"mcpServers":{"leash":{"url":"old"}}}'])('%j', (text) => {
    expect(JSON.parse(intoJson(text))).toEqual({ mcpServers: { leash: entry } });
  });

  test('keeps other settings, their order, tabs, line ends and the byte order mark', () => {
    const config = { theme: 'dark', mcpServers: { files: { command: 'x' } }, zoom: 2 };
    const saved = (value) => `\ufeff${JSON.stringify(value, null, '\t')}\n`.replaceAll('\n', '\r\n');
    expect(intoJson(saved(config))).toBe(saved({ ...config, mcpServers: { leash: entry, ...config.mcpServers } }));
  });

  test.each([
    '// mine\n{\n  "mcpServers": {\n    // files\n    "files": { "args": ["a", "b"] }, // why\n  },\n  "id": 9007199254740993\n}\n',
    '{\n    "zoom": 1.0, /* big */\n    "list": [1, 2]\n}\n',
    '{\n  "mcpServers": {\n    "files": { "args": ["a", "b"] }\n  }\n}\n',
  ])('only adds lines to %j, and only once', (text) => {
    const merged = intoJson(text);
    expect(parseJsonc(merged).mcpServers).toEqual({ ...parseJsonc(text).mcpServers, leash: entry });
    expect(text.split('\n').filter((line) => !merged.split('\n').includes(line))).toEqual([]);
    expect(intoJson(merged)).toBe(merged);
  });

  test.each(['{"a":1', '{"mcpServers":{},"mcpServers":{}}', '[]', 'null', '{"mcpServers":[]}'])(
    'refuses %j',
    (text) => {
      expect(() => intoJson(text)).toThrow(/^f\.json .*Nothing was changed/);
    },
  );
});

describe('YAML', () => {
  const files = '    files:   # mine\n        args:\n        - a\n';
  test.each([
    'version: 1.2.8\n\n# mcpServers:\n#   old: {}\ncache:   true',
    `version: 1.2.8\r\nmcpServers:\r\n${files.replaceAll('\n', '\r\n')}cache: true\r\n`,
    `mcpServers:\n    # first\n${files}\n# next\ncache: true\n`,
  ])('only adds lines to %j, and only once', (text) => {
    const merged = intoYaml(text);
    expect(parse(merged)).toEqual({ ...parse(text), mcpServers: { ...parse(text).mcpServers, leash: entry } });
    const lines = (all) => all.split(/\r?\n/).filter(Boolean);
    expect(lines(merged).filter((line) => lines(text).includes(line))).toEqual(lines(text));
    expect(intoYaml(merged)).toBe(merged);
  });

  test.each([
    'mcpServers:\ncache: true\n',
    'mcpServers: {}\ncache: true\n',
    '{ cache: true }',
    'cache: true\n...\n',
    'mcpServers:\n  leash: { url: old }\ncache: true\n',
    'cache: true\nmcpServers:\n  leash:\n    url: old',
    'mcpServers:\n  leash:\n    url: old # why\n\n# about the cache\ncache: true\n',
  ])('%j', (text) => {
    expect(parse(intoYaml(text))).toEqual({ mcpServers: { leash: entry }, cache: true });
    expect(intoYaml(text).includes('# about the cache')).toBe(text.includes('# about the cache'));
  });

  test.each(['a: [', '- a', 'mcpServers: [a]', 'a: 1\n---\nb: 2'])('refuses %j', (text) => {
    expect(() => intoYaml(text)).toThrow(/^f\.yaml .*Nothing was changed/);
  });
});
