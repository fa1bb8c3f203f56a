import type { Budget } from '../../catalog/results.ts';
import { type Child, h, sized } from './dom.ts';
import { brief, moment } from './format.ts';
import { empty, heading } from './widgets.ts';

export const budgetName = ({ asset }: Budget): string =>
  asset === 'fees' ? 'Network fees' : asset === 'usd' ? 'Dollar value' : asset;

export const budgetScope = ({ chain, agent }: Budget): string =>
  [agent && `${agent} only`, chain ?? 'all main networks'].filter(Boolean).join(' · ');

function drawMeter(budget: Budget, period: string, [spent, left, limit]: [string, string, string]): HTMLElement {
  const { unit } = budget;
  if (limit === 'unlimited') {
    const words = h(
      'p',
      'ends',
      h('span', {}, `${brief(spent)} ${unit} spent`),
      h('span', 'note', `no limit ${period}`),
    );
    return h('div', {}, words, h('div', 'meter'));
  }
  // Floating point sets only the bar's length; the figures are the keeper's own.
  const share = Number(limit) === 0 ? 1 : 1 - Number(left) / Number(limit);
  const heldShare = Math.min(share, Number(budget.held) / Number(limit) || 0);
  const meter = {
    class: `meter ${left === '0' ? 'bad' : share >= 0.8 ? 'wait' : 'good'}`,
    role: 'meter',
    'aria-label': `${budgetName(budget)} ${period}, ${budgetScope(budget)}`,
    'aria-valuenow': Math.round(share * 100),
    'aria-valuetext': `${left} of ${limit} ${unit} left`,
  };
  return h(
    'div',
    {},
    h(
      'p',
      'ends',
      h('span', {}, h('strong', {}, brief(left)), ` ${unit} left`),
      h('span', 'note', `of ${brief(limit)} ${period}`),
    ),
    h('div', meter, sized(h('i', 'used'), share - heldShare), sized(h('i', 'held'), heldShare)),
  );
}

function drawBudget(budget: Budget): HTMLElement {
  const { spent_today, left_today, per_day, spent_total, left_total, total, held, frees_at, unit } = budget;
  const tight = Number(left_today) <= Number(per_day) * 0.2;
  const notes = [
    held !== '0' && budget.asset !== 'fees' && `${brief(held)} ${unit} is held for requests that have not settled.`,
    tight && frees_at && `More frees up at ${moment(frees_at)}.`,
  ].filter(Boolean);
  return h(
    'li',
    'budget',
    h('div', {}, h('strong', {}, budgetName(budget)), h('p', 'note', budgetScope(budget))),
    drawMeter(budget, 'a day', [spent_today, left_today, per_day]),
    drawMeter(budget, 'in all', [spent_total, left_total, total]),
    notes.length > 0 && h('p', 'note remark', notes.join(' ')),
  );
}

export function drawBudgets(budgets: Budget[]): Child {
  return [
    heading('Budgets', 'A day is the last 24 hours. The total never renews.'),
    budgets.length > 0
      ? h('ul', 'rows', budgets.map(drawBudget))
      : empty('No budgets', 'An asset with no limits cannot leave the wallet. Set some under Rules.'),
  ];
}
