import type { Budget } from '../../catalog/results.ts';
import { ask } from './api.ts';
import { budgetName, budgetScope } from './budgets.ts';
import { openDialog } from './dialog.ts';
import { button, type Child, h } from './dom.ts';
import { exact } from './format.ts';
import { icon } from './icons.ts';
import { changePolicy } from './policy-change.ts';
import { empty, facts, field, heading, input, select, toast } from './widgets.ts';

const limits = [
  { key: 'perPayment', from: 'per_payment', label: 'Per payment', hard: true },
  { key: 'perDay', from: 'per_day', label: 'Per day', hard: true },
  { key: 'total', from: 'total', label: 'In all', hard: true },
  { key: 'askAbove', from: 'ask_above', label: 'Ask above', hard: false },
  { key: 'askAbovePerDay', from: 'ask_above_per_day', label: 'Ask above, per day', hard: false },
] as const;

function pathOf({ agent, chain, asset }: Pick<Budget, 'agent' | 'chain' | 'asset'>): string {
  const inChain = asset === 'fees' ? 'fees' : `assets.${asset}`;
  return (agent ? `agents.${agent}.` : '') + (chain ? `chains.${chain}.${inChain}` : 'usd');
}

/** All of one budget's limits are set in one change, so that no half of it is ever in force. */
function openLimits(title: string, intro: Child, path: () => string, budget?: Budget): Promise<boolean> {
  const boxes = limits
    .filter(({ hard }) => hard || budget?.asset !== 'fees')
    .map((limit) => {
      const placeholder = limit.hard ? undefined : 'Never ask';
      return { ...limit, box: input({ value: budget?.[limit.from], required: limit.hard, placeholder }) };
    });
  const fields = (hard: boolean): Child =>
    h(
      'div',
      'fields',
      boxes.map((limit) => limit.hard === hard && field(limit.label, limit.box)),
    );
  return openDialog({
    title,
    body: [
      intro,
      fields(true),
      fields(false),
      h('p', 'note', 'Write amounts like 1500 or 0.25. The word “unlimited” lifts a limit.'),
    ],
    action: 'Review',
    submit() {
      const typed = boxes.map(({ key, box }) => [key, box.value.trim()]).filter(([, text]) => text);
      // Anything but a plain word or number is quoted, so that it stays one value for the keeper to refuse.
      const pairs = typed.map(([key, text = '']) => `${key}: ${/^[\w.]+$/.test(text) ? text : JSON.stringify(text)}`);
      const value = `{ ${pairs.join(', ')} }`;
      return changePolicy((how) => ask('policy_set', { key: path(), value, ...how }));
    },
  });
}

async function addAsset(budgets: Budget[]): Promise<unknown> {
  const open: [path: string, label: string][] = [];
  for (const chain of new Set(budgets.flatMap((budget) => budget.chain ?? []))) {
    const reply = await ask('token_list', { chain });
    if (!reply.ok) return toast(reply.message, 'bad');
    const coin = budgets.find((budget) => budget.chain === chain && budget.asset === 'fees')?.unit ?? [];
    const symbols = [coin, reply.data.tokens.map(({ symbol }) => symbol)].flat();
    for (const symbol of symbols) open.push([pathOf({ chain, asset: symbol }), `${symbol} on ${chain}`]);
  }
  const choices = open.filter(([path]) => !budgets.some((budget) => pathOf(budget) === path));
  if (choices.length === 0) return toast('Every pinned token has limits. `leash token add` pins another.');
  const asset = select(choices);
  return openLimits('Let another asset be spent', field('Asset', asset), () => asset.value);
}

function drawLimits(budget: Budget): HTMLElement {
  const [name, scope] = [budgetName(budget), budgetScope(budget)];
  const edit = (): unknown =>
    openLimits(
      `Limits for ${name}`,
      h('p', 'note', `${scope} · amounts in ${budget.unit}`),
      () => pathOf(budget),
      budget,
    );
  return h(
    'li',
    'limits',
    h('div', {}, h('strong', {}, name), h('p', 'note', budget.unit === name ? scope : `${scope} · ${budget.unit}`)),
    facts(
      limits.map(({ label, from }) => [label, budget[from] && exact(budget[from])]),
      'figures',
    ),
    button('Edit', { class: 'quiet', 'aria-label': `Edit ${name}, ${scope}`, 'data-key': pathOf(budget) }, edit),
  );
}

export function drawAllLimits(budgets: Budget[]): Child {
  const add = button([icon('plus'), 'Add asset'], { 'data-key': 'add' }, () => addAsset(budgets));
  return [
    heading('Limits', 'An asset that is not listed cannot leave the wallet.', budgets.length > 0 && add),
    budgets.length > 0
      ? h('ul', 'rows', budgets.map(drawLimits))
      : empty('No limits yet', 'Run `leash policy init` in a terminal, then adjust them here.'),
  ];
}
