import { type Document, isAlias, isCollection, isMap, isNode, isScalar, type Node, Pair, Scalar, YAMLMap } from 'yaml';
import { invalid } from '../money/errors.ts';
import { nearest, quoted } from '../money/text.ts';
import { readDocument } from './document.ts';
import { limitKeys } from './policy.ts';

// Edits keep the owner's comments and order. They do not check the result: parse it.

const dottedName = /^(recipients|(?:agents\.[^.]+\.)?chains\.[^.]+\.(?:assets|x402))\.(.+)$/;

/** Splits off the setting that follows a name, also a mistyped one, so that the parser can say what was meant. */
function nameAndKey(table: string, rest: string): string[] {
  const [, name = '', key = ''] = /^(.+)\.([^.]+)$/.exec(rest) ?? [];
  const isKey = table.endsWith('assets') ? nearest(key, limitKeys) : /^(payTo|token|perPayment)$/i.test(key);
  return isKey ? [name, key] : [rest];
}

/** The keys of a dotted path. Contacts, symbols (`USDC.aave`) and origins may hold dots themselves. */
export function splitPath(dotted: string): string[] {
  const [, table, rest] = dottedName.exec(dotted) ?? [];
  const path = table && rest ? [...table.split('.'), ...nameAndKey(table, rest)] : dotted.split('.');
  if (!path.includes('') && path.length <= 8) return path;
  throw invalid('bad-key', `${quoted(dotted)} is not a path such as chains.base.assets.USDC.perDay.`);
}

function pairOf(map: YAMLMap, key: string): Pair | undefined {
  const plain = (text: unknown): string =>
    String(text)
      .normalize('NFC')
      .toLowerCase()
      .replace(/^@|\/$/g, '');
  return map.items.find((pair) => isScalar(pair.key) && plain(pair.key.value) === plain(key));
}

function replaceValue(pair: Pair, next: Node): void {
  if (isNode(pair.value)) {
    const { comment, commentBefore, anchor } = pair.value;
    // A block has no line of its own to end with a comment.
    const isBlock = isCollection(next) && !next.flow;
    Object.assign(next, isBlock ? { commentBefore: commentBefore ?? comment } : { comment, commentBefore }, { anchor });
  }
  pair.value = next;
}

/** The mapping at `path`, made where it is missing. An alias on the way is copied, so that its source stays. */
function mapAt(document: Document, path: string[]): YAMLMap {
  if (!isMap(document.contents)) throw invalid('bad-policy', 'There is no policy to edit. Run `leash policy init`.');
  let map: YAMLMap = document.contents;
  for (const key of path) {
    const pair = pairOf(map, key) ?? new Pair(new Scalar(key));
    if (!map.items.includes(pair)) map.items.push(pair);
    if (isAlias(pair.value)) pair.value = document.createNode(pair.value.resolve(document)?.toJS(document));
    if (!isMap(pair.value) || pair.value.items.length === 0) replaceValue(pair, new YAMLMap());
    map = pair.value as YAMLMap;
  }
  return map;
}

function print(document: Document): string {
  try {
    return document.toString({ lineWidth: 0 });
  } catch {
    throw invalid('bad-policy', 'That would leave an alias without its anchor. Use `leash policy edit`.');
  }
}

/** Sets the value at `path` to a piece of YAML, such as `5` or `{ perPayment: 1, perDay: 2, total: 3 }`. */
export function setInPolicy(text: string, path: string[], yaml: string): string {
  const { document } = readDocument(text);
  const value = readDocument(yaml).document.contents ?? new Scalar('');
  const map = mapAt(document, path.slice(0, -1));
  const key = path.at(-1) ?? '';
  const pair = pairOf(map, key);
  if (pair) replaceValue(pair, value);
  else map.items.push(new Pair(new Scalar(key), value));
  return print(document);
}

export function removeFromPolicy(text: string, path: string[]): string {
  const { document } = readDocument(text);
  const map = mapAt(document, path.slice(0, -1));
  const pair = pairOf(map, path.at(-1) ?? '');
  if (!pair) return text;
  map.items.splice(map.items.indexOf(pair), 1);
  return print(document);
}
