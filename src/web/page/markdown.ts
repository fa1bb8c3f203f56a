import { type Child, h } from './dom.ts';

// The little Markdown that models use. Links and images stay text: a model's words must load and lead nowhere.

const listItem = /^\s*(?:[-*•]|(\d{1,4})[.)])\s+/;

function inline(text: string): Child {
  return text.split(/(`[^`\n]+`|\*\*[^*\n]+\*\*)/).map((piece, index) => {
    if (index % 2 === 0) return piece;
    return piece.startsWith('`') ? h('code', {}, piece.slice(1, -1)) : h('strong', {}, inline(piece.slice(2, -2)));
  });
}

function tableRow(line: string, index: number): Child {
  if (/^[\s|:-]+$/.test(line)) return undefined;
  const cells = line
    .trim()
    .replace(/^\||\|$/g, '')
    .split('|');
  return h(
    'tr',
    {},
    cells.map((cell) => h(index === 0 ? 'th' : 'td', {}, inline(cell.trim()))),
  );
}

const blocks = {
  gap: (): Child => undefined,
  text: (lines: string[]): Child => h('p', {}, inline(lines.join('\n').replace(/^#{1,6} (.*)$/gm, '**$1**'))),
  table: (lines: string[]): Child => h('table', {}, lines.map(tableRow)),
  list(lines: string[]): Child {
    const items = lines.map((line) => h('li', { value: listItem.exec(line)?.[1] }, inline(line.replace(listItem, ''))));
    return h(items[0]?.hasAttribute('value') ? 'ol' : 'ul', {}, items);
  },
};

function prose(text: string): Child {
  const runs: { kind: keyof typeof blocks; lines: string[] }[] = [];
  for (const line of text.split('\n')) {
    const kind = line.trim() === '' ? 'gap' : listItem.test(line) ? 'list' : line.startsWith('|') ? 'table' : 'text';
    const last = runs.at(-1);
    if (last?.kind === kind) last.lines.push(line);
    else runs.push({ kind, lines: [line] });
  }
  return runs.map(({ kind, lines }) => blocks[kind](lines));
}

export function markdown(text: string): Child {
  return text.split(/^```\w*$/m).map((piece, index) => (index % 2 === 0 ? prose(piece) : h('pre', {}, piece.trim())));
}
