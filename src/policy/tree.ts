import { isAlias, isMap, isNode, isScalar, isSeq } from 'yaml';
import { isLeashError, type LeashError } from '../money/errors.ts';
import { inert, nearest, quoted } from '../money/text.ts';
import { policyError, readDocument } from './document.ts';

/** A value of the policy's YAML, with its place, so that every error can name the line. */
export interface Item {
  path: string;
  line: number;
  value: string | Item[] | Map<string, Item>;
}

const maxDepth = 12;
/** Counted after aliases are expanded. */
const maxItems = 50_000;

export function fault({ path, line }: Omit<Item, 'value'>, message: string): LeashError {
  return policyError(path ? `${inert(path)}: ${message}` : message, line);
}

export function readTree(text: string): Item {
  const { document, lineAt } = readDocument(text);
  const anchors = new Map<string, unknown>();
  let items = 0;
  const lineOf = (node: unknown, fallback: number): number =>
    isNode(node) && node.range ? lineAt(node.range[0]) : fallback;

  function read(node: unknown, path: string, line: number, depth: number, copy: boolean): Item {
    const place = { path, line };
    if (depth > maxDepth) throw fault(place, 'this is nested more deeply than any setting.');
    if (++items > maxItems) throw fault(place, `a policy may hold at most ${maxItems} values.`);
    if (isAlias(node)) {
      if (!anchors.has(node.source)) throw fault(place, `no anchor ${quoted(node.source)} comes before this.`);
      return read(anchors.get(node.source), path, line, depth + 1, true);
    }
    if (isNode(node) && node.anchor && !copy) {
      if (anchors.has(node.anchor)) throw fault(place, `the anchor ${quoted(node.anchor)} is used twice.`);
      anchors.set(node.anchor, node);
    }
    if (isSeq(node)) return { ...place, value: node.items.map((n) => read(n, path, lineOf(n, line), depth + 1, copy)) };
    if (!isMap(node)) return { ...place, value: isScalar(node) ? String(node.value ?? '').trim() : '' };
    const children = new Map<string, Item>();
    for (const pair of node.items) {
      const keyLine = lineOf(pair.key, line);
      if (!isScalar(pair.key)) throw fault({ path, line: keyLine }, 'a key must be a plain name.');
      const key = String(pair.key.value).trim().normalize('NFC');
      const child = read(pair.value, path ? `${path}.${key}` : key, keyLine, depth + 1, copy);
      const first = children.get(key);
      if (first) throw fault(child, `this is also set on line ${first.line}. Keep one.`);
      children.set(key, child);
    }
    return { ...place, value: withMerged(children) };
  }
  return read(document.contents, '', 1, 0, false);
}

/** YAML's `<<: *anchor` supplies the keys that a mapping does not set itself. */
function withMerged(children: Map<string, Item>): Map<string, Item> {
  const merged = children.get('<<');
  if (!merged) return children;
  children.delete('<<');
  return new Map([...entriesOf(merged), ...children]);
}

const isEmpty = ({ value }: Item): boolean => typeof value === 'string' && /^(|~|null)$/i.test(value);

function entriesOf(item: Item | undefined): [string, Item][] {
  if (!item || isEmpty(item) || (Array.isArray(item.value) && item.value.length === 0)) return [];
  if (item.value instanceof Map) return [...item.value];
  throw fault(item, 'write `name: value` entries here, with a space after each colon.');
}

/** Runs a reader whose errors do not know the line. */
export function at<T>(item: Item, read: () => T): T {
  try {
    return read();
  } catch (thrown) {
    throw isLeashError(thrown) && thrown.reason !== 'bad-policy' ? fault(item, thrown.message) : thrown;
  }
}

/** A mapping with fixed keys. */
export function fieldsOf<Key extends string>(item: Item | undefined, keys: readonly Key[]): Partial<Record<Key, Item>> {
  const entries = entriesOf(item);
  for (const [key, child] of entries) {
    if (keys.includes(key as Key)) continue;
    const close = nearest(key, keys);
    const advice = close ? `Did you mean "${close}"?` : `The keys here are ${keys.join(', ')}.`;
    const comma = /^\d/.test(key) ? ' Write amounts without commas.' : '';
    throw fault({ path: item?.path ?? '', line: child.line }, `unknown key ${quoted(key)}.${comma} ${advice}`);
  }
  return Object.fromEntries(entries) as Partial<Record<Key, Item>>;
}

/** A mapping whose keys are the owner's own names. Two spellings of one name are refused. */
export function tableOf<T>(
  item: Item | undefined,
  readName: (key: string) => string,
  readValue: (child: Item) => T,
): Record<string, T> {
  const lines = new Map<string, number>();
  return Object.fromEntries(
    entriesOf(item).map(([key, child]) => {
      const name = at(child, () => readName(key));
      const first = lines.get(name.toLowerCase());
      if (first) throw fault(child, `this is also set on line ${first}. Keep one.`);
      lines.set(name.toLowerCase(), child.line);
      return [name, readValue(child)];
    }),
  );
}

export function scalarOf<T>(item: Item, read: (text: string) => T): T {
  const { value } = item;
  if (typeof value !== 'string') throw fault(item, 'write a single value here.');
  if (value === '') throw fault(item, 'the value is missing.');
  return at(item, () => read(value));
}

/** A list, without repeats. One value stands for a list of one. */
export function listOf<T>(item: Item | undefined, read: (text: string) => T): T[] {
  if (!item || isEmpty(item)) return [];
  if (item.value instanceof Map) throw fault(item, 'write a list here, such as [a, b].');
  return [...new Set((Array.isArray(item.value) ? item.value : [item]).map((child) => scalarOf(child, read)))];
}
