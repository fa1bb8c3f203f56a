import { setAttributes } from './dom.ts';

const paths = {
  overview: 'M4 20V11M10 20V4M16 20v-6M22 20H2',
  activity: 'M9 6h12M9 12h12M9 18h12M4 6h.01M4 12h.01M4 18h.01',
  rules: 'M12 3l8 3v6c0 4.5-3.2 7.8-8 9-4.8-1.2-8-4.5-8-9V6zM9 12l2 2 4-4',
  chat: 'M6 4h12a3 3 0 013 3v7a3 3 0 01-3 3h-6l-5 4v-4H6a3 3 0 01-3-3V7a3 3 0 013-3z',
  freeze: 'M12 2v20M3.3 7l17.4 10M3.3 17L20.7 7M9 3.5L12 6l3-2.5M9 20.5l3-2.5 3 2.5',
  lock: 'M7 11h10a2 2 0 012 2v6a2 2 0 01-2 2H7a2 2 0 01-2-2v-6a2 2 0 012-2zM8 11V7a4 4 0 018 0v4',
  warning: 'M12 4l9 16H3zM12 10v4M12 17h.01',
  check: 'M5 12.5l4.5 4.5L19 7.5',
  cross: 'M6 6l12 12M18 6L6 18',
  clock: 'M12 3a9 9 0 100 18 9 9 0 000-18zM12 7v5l3 2',
  send: 'M12 19V5M6 11l6-6 6 6',
  stop: 'M8 8h8v8H8z',
  step: 'M5 5v6a3 3 0 003 3h11M15 10l4 4-4 4',
  plus: 'M12 5v14M5 12h14',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  link: 'M10 14a4 4 0 005.7 0l3.5-3.5a4 4 0 00-5.7-5.7l-1 1M14 10a4 4 0 00-5.7 0l-3.5 3.5a4 4 0 005.7 5.7l1-1',
};

export type IconName = keyof typeof paths;

export function icon(name: IconName): SVGElement {
  const make = (tag: 'svg' | 'path'): SVGElement => document.createElementNS('http://www.w3.org/2000/svg', tag);
  const svg = setAttributes(make('svg'), { class: 'icon', viewBox: '0 0 24 24', 'aria-hidden': 'true' });
  svg.append(setAttributes(make('path'), { d: paths[name] }));
  return svg;
}
