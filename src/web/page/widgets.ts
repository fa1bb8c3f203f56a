import { type Child, h } from './dom.ts';
import { type IconName, icon } from './icons.ts';

export type Tone = 'good' | 'wait' | 'bad' | 'cold' | 'plain';

export const badge = (label: Child, tone: Tone = 'plain'): HTMLElement => h('span', `badge ${tone}`, label);

export const panel = (label: string): HTMLElement => h('section', { class: 'panel', 'aria-label': label });

export function heading(title: string, note?: Child, ...tools: Child[]): HTMLElement {
  return h(
    'header',
    'heading',
    h('div', {}, h('h2', {}, title), note && h('p', 'note', note)),
    h('div', 'tools', tools),
  );
}

export const inSandbox = (): boolean => document.body.classList.contains('sandbox');

/** Advice that is copied from the sandbox's console must not act on the real wallet. */
const command = (text: string): string =>
  inSandbox() ? text.replace(/^leash\b(?! sandbox| --sandbox)/, 'leash --sandbox') : text;

/** One of our own sentences, with what stands between backticks as code. */
export function sentence(text: string): Child {
  return text.split('`').map((piece, index) => (index % 2 === 1 ? h('code', {}, command(piece)) : piece));
}

export function empty(title: string, hint: string): HTMLElement {
  return h('div', 'empty', h('strong', {}, title), h('p', {}, sentence(hint)));
}

export function notice(tone: Tone, name: IconName, title: string, text: string): HTMLElement {
  return h('div', `notice ${tone}`, icon(name), h('div', {}, h('strong', {}, title), h('p', {}, sentence(text))));
}

/** Names and values; a row with no value is left out. */
export function facts(rows: [name: string, value: Child][], style = 'facts'): HTMLElement {
  const shown = rows.filter(([, value]) => value);
  return h(
    'dl',
    style,
    shown.map(([name, value]) => h('div', {}, h('dt', {}, name), h('dd', {}, value))),
  );
}

export function field(label: string, control: HTMLElement, hint?: string): HTMLElement {
  return h('label', 'field', h('span', {}, label), control, hint && h('small', {}, hint));
}

export function input(attributes: Record<string, string | boolean | undefined>): HTMLInputElement {
  return h('input', { autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false', ...attributes });
}

export function select(options: [value: string, label: string][], chosen?: string): HTMLSelectElement {
  return h(
    'select',
    {},
    options.map(([value, label]) => h('option', { value, selected: value === chosen }, label)),
  );
}

export const toasts = h('div', { class: 'toasts', role: 'status' });

/** Good news fades; a failure stays until it is clicked or the next toast comes. */
export function toast(text: string, tone: 'good' | 'bad' = 'good'): void {
  const element = h('p', `toast ${tone}`, icon(tone === 'good' ? 'check' : 'warning'), h('span', {}, sentence(text)));
  element.addEventListener('click', () => element.remove());
  toasts.replaceChildren(element);
  setTimeout(() => element.remove(), tone === 'good' ? 5000 : 30_000);
}
