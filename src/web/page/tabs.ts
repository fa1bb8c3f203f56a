import { button, h, setAttributes } from './dom.ts';
import { capital } from './format.ts';
import { icon } from './icons.ts';

const names = ['overview', 'activity', 'rules', 'chat'] as const;

/** The styles show the view that `data-view` names. A wide window always shows the chat, and has no tab for it. */
export function tabs(): HTMLElement {
  const buttons = names.map((name) => button([icon(name), capital(name)], `tab for-${name}`, () => open(name)));
  const open = (view: (typeof names)[number]): void => {
    document.body.dataset.view = view;
    for (const [at, tab] of buttons.entries()) setAttributes(tab, { 'aria-current': names[at] === view && 'page' });
    document.querySelector('main')?.scrollTo(0, 0);
  };
  matchMedia('(min-width: 60rem)').addEventListener('change', ({ matches }) => {
    if (matches && document.body.dataset.view === 'chat') open('overview');
  });
  open('overview');
  return h('nav', { 'aria-label': 'Views' }, buttons);
}
