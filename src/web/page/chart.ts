import type { Overview } from '../../catalog/owner-results.ts';
import { formatUnits, parseUnits, sum } from '../../money/amount.ts';
import { lookUp } from '../../money/text.ts';
import { button, type Child, fill, h, type Part, part, sized } from './dom.ts';
import { brief } from './format.ts';
import { empty, heading, panel } from './widgets.ts';

type Spending = Overview['spending'];
interface Series {
  label: string;
  unit: string;
  days: { label: string; amount: string }[];
}

const feeNames = { fees: 'Fees', 'protect-fees': 'Protection fees' };
const dayCount = 30;
const dayMs = 86_400_000;
/** More decimals than any token has, so that a sum is exact. */
const fine = { decimals: 36, symbol: '' };

function seriesOf({ spending, budgets, today }: Source): Series[] {
  const lastDayMs = Math.max(Date.parse(today), ...spending.map(({ day }) => Date.parse(day)));
  const dates = Array.from({ length: dayCount }, (_, index) => new Date(lastDayMs - (dayCount - 1 - index) * dayMs));
  const manyChains = new Set(spending.map(({ chain }) => chain)).size > 1;
  const groups = new Map<string, Spending>();
  for (const row of spending) {
    const label = `${lookUp(feeNames, row.asset) ?? row.asset}${manyChains && row.chain ? ` · ${row.chain}` : ''}`;
    groups.set(label, [...(groups.get(label) ?? []), row]);
  }
  // The asset in most use comes first; fees, which come with everything, last.
  const rank = (rows: Spending): number => (lookUp(feeNames, rows[0]?.asset ?? '') ? 0 : rows.length);
  return [...groups]
    .sort(([, a], [, b]) => rank(b) - rank(a))
    .map(([label, rows]) => ({
      label,
      unit:
        budgets.find(({ chain, asset }) => chain === rows[0]?.chain && asset === rows[0]?.asset.replace('protect-', ''))
          ?.unit ?? label,
      days: dates.map((date) => ({
        label: date.toLocaleDateString(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' }),
        amount: rows.find(({ day }) => date.toISOString().startsWith(day))?.amount ?? '0',
      })),
    }));
}

/** The first round number that is at least `value`, and whose half is round too. */
function roundTop(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return ([1, 2, 3, 4, 5, 6, 8].find((step) => step * power >= value) ?? 10) * power;
}

function drawSeries({ label, unit, days }: Series): Child {
  const top = roundTop(Math.max(...days.map(({ amount }) => Number(amount))) || 1);
  const total = formatUnits(sum(days.map(({ amount }) => parseUnits(amount, fine))), fine.decimals);
  const readout = h('p', { class: 'figure', 'aria-live': 'polite' });
  const bars = days.map(({ amount }) => h('div', 'bar', amount !== '0' && sized(h('i'), Number(amount) / top)));
  let picked: number | undefined;
  const pick = (index?: number): void => {
    picked = index === undefined ? undefined : Math.min(dayCount - 1, Math.max(0, index));
    const day = days[picked ?? -1];
    fill(
      readout,
      brief(day?.amount ?? total),
      h('small', {}, ` ${unit} ${day ? `on ${day.label}` : `in ${dayCount} days`}`),
    );
    for (const [at, bar] of bars.entries()) bar.classList.toggle('picked', at === picked);
  };
  pick();

  const name = `${label} spent each day. Left and right arrows read the days.`;
  const plot = h('div', { class: 'plot', tabindex: 0, role: 'group', 'aria-label': name, 'data-key': 'plot' }, bars);
  for (const [index, bar] of bars.entries()) bar.addEventListener('pointerenter', () => pick(index));
  for (const end of ['pointerleave', 'blur']) plot.addEventListener(end, () => pick());
  plot.addEventListener('keydown', ({ key }) => {
    if (key === 'ArrowLeft' || key === 'ArrowRight') pick((picked ?? dayCount) + (key === 'ArrowLeft' ? -1 : 1));
  });
  const scale = [top, top / 2, 0].map((tick) =>
    h('span', {}, tick.toLocaleString('en', { maximumSignificantDigits: 3 })),
  );
  const dates = [0, 10, 19, dayCount - 1].map((index) => h('span', {}, days[index]?.label));
  return [readout, h('div', 'chart', h('div', 'scale', scale), plot, h('div', 'dates', dates))];
}

interface Source {
  spending: Spending;
  budgets: { chain?: string; asset: string; unit: string }[];
  today: string;
}

export function chartPart(): Part<Overview> {
  let chosen: string | undefined;
  const draw = (source: Source): Child => {
    const all = seriesOf(source);
    const series = all.find(({ label }) => label === chosen) ?? all[0];
    const choices = all.map(({ label }) =>
      button(label, { 'aria-pressed': String(label === series?.label), 'data-key': label }, () => {
        chosen = label;
        fill(chart.element, draw(source));
      }),
    );
    return [
      heading('Spending', 'Settled payments by day, in UTC.', all.length > 1 && h('div', 'segments', choices)),
      series ? drawSeries(series) : empty('Nothing spent in 30 days', 'Payments appear here once they have settled.'),
    ];
  };
  const chart = part(panel('Spending'), draw);
  return {
    element: chart.element,
    show: ({ spending, budgets }) =>
      chart.show({
        spending,
        budgets: budgets.map(({ chain, asset, unit }) => ({ chain, asset, unit })),
        today: new Date().toISOString().slice(0, 10),
      }),
  };
}
