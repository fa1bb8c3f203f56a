import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify, type ParseError, parse } from 'jsonc-parser';
import { isMap, isScalar, parseDocument, stringify } from 'yaml';
import { invalid, type LeashError } from '../../money/errors.ts';

// Each function puts one entry under `mcpServers` in another program's file and keeps the rest.

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function unmergeable(path: string, why: string): LeashError {
  const remedy = 'Nothing was changed. Fix it, or leave out --write and paste the entry in by hand.';
  return invalid('config-unreadable', `${path} ${why}. ${remedy}`);
}

/** Edits the text with plain line ends, then gives back the byte order mark and line ends that it had. */
export function inOwnStyle(text: string, edit: (plain: string) => string): string {
  const edited = edit(text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n'));
  return (
    (text.startsWith('\ufeff') ? '\ufeff' : '') + (text.includes('\r\n') ? edited.replaceAll('\n', '\r\n') : edited)
  );
}

/** Edits in place, so that comments, trailing commas and the layout of the rest stay as they were. */
export function mergeJson(path: string, given: string, name: string, entry: object): string {
  const text = given.trim() ? given : '{}\n';
  const errors: ParseError[] = [];
  const config: unknown = parse(text, errors, { allowTrailingComma: true });
  if (errors[0])
    throw unmergeable(path, `is not valid JSON (line ${text.slice(0, errors[0].offset).split('\n').length})`);
  if (!isObject(config) || !isObject(config.mcpServers ?? {}))
    throw unmergeable(path, 'has no object to hold mcpServers');

  const indent = text.match(/^[ \t]+(?=")/m)?.[0] ?? '  ';
  const insertSpaces = !indent.includes('\t');
  const options = {
    formattingOptions: { insertSpaces, tabSize: insertSpaces ? indent.length : 4, eol: '\n' },
    // At the end it would come between the last entry and the comment on its line.
    getInsertionIndex: () => 0,
  };
  const edits = config.mcpServers
    ? modify(text, ['mcpServers', name], entry, options)
    : modify(text, ['mcpServers'], { [name]: entry }, options);
  const merged = applyEdits(text, edits);
  // Of two keys with one name the first was edited, and a client reads the last.
  if (isDeepStrictEqual(parse(merged).mcpServers?.[name], entry)) return merged;
  throw unmergeable(path, `has mcpServers, or ${name} in it, twice`);
}

export const toYaml = (value: unknown): string => stringify(value, { lineWidth: 0 });

/** Splices text where it can, because printing a whole YAML file anew moves its comments and indentation. */
export function mergeYaml(path: string, text: string, name: string, entry: object): string {
  const document = parseDocument(text);
  if (document.errors.length > 0)
    throw unmergeable(path, `is not valid YAML (line ${document.errors[0]?.linePos?.[0].line})`);
  const servers = document.get('mcpServers', true);
  const isEmpty = servers === undefined || (isScalar(servers) && servers.value === null);
  if (!isMap(document.contents) || !(isEmpty || isMap(servers)))
    throw unmergeable(path, 'has no map to hold mcpServers');

  if (servers === undefined && !document.contents.flow && !document.directives?.docEnd) {
    return `${text.replace(/\n?$/, '\n')}${toYaml({ mcpServers: { [name]: entry } })}`;
  }
  if (isMap(servers) && !servers.flow && servers.range) {
    const [first] = servers.range;
    const indent = ' '.repeat(first - text.lastIndexOf('\n', first) - 1);
    const block = toYaml({ [name]: entry }).replace(/\n(?=.)/g, `\n${indent}`);
    const old = servers.items.find(({ key }) => isScalar(key) && key.value === name);
    if (!old) return text.slice(0, first) + block + indent + text.slice(first);
    if (isScalar(old.key) && isMap(old.value) && !old.value.flow) {
      return text.slice(0, old.key.range?.[0]) + block + text.slice(old.value.range?.[1]);
    }
  }
  if (isEmpty) document.set('mcpServers', document.createNode({}));
  document.setIn(['mcpServers', name], document.createNode(entry));
  return document.toString({ lineWidth: 0 });
}
