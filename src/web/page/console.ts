import type { AccountHoldings, Push } from '../messages.ts';
import { drawAave } from './aave.ts';
import { drawBalances } from './balances.ts';
import { drawBudgets } from './budgets.ts';
import { chartPart } from './chart.ts';
import { h, part } from './dom.ts';
import { drawControls, drawStops } from './freeze.ts';
import { ledgerPart } from './ledger.ts';
import { drawAllLimits } from './limits.ts';
import { drawRecipients } from './recipients.ts';
import { waitingPart } from './waiting.ts';
import { panel } from './widgets.ts';

export const controls = part(h('div', 'controls'), drawControls);
const stops = part(h('div', { class: 'stack', role: 'status' }), drawStops);
const waiting = waitingPart();
const balances = part(panel('Balances'), drawBalances);
const aave = part(panel('Aave'), drawAave);
const budgets = part(panel('Budgets'), drawBudgets);
const chart = chartPart();
const ledger = ledgerPart();
const recipients = part(panel('Recipients'), drawRecipients);
const limits = part(panel('Limits'), drawAllLimits);

/** What needs the owner comes first, whichever view is open. */
export const consoleElement = h(
  'main',
  {},
  stops.element,
  waiting.element,
  h('div', 'stack view overview', balances.element, budgets.element, chart.element, aave.element),
  h('div', 'stack view activity', ledger.element),
  h('div', 'stack view rules', limits.element, recipients.element),
);

export function showWallet({ overview, cards }: Extract<Push, { type: 'wallet' }>): void {
  const standing = { frozen: overview.frozen, policy_state: overview.policy_state };
  controls.show({ ...standing, waiting: cards.length });
  stops.show(standing);
  waiting.show(cards);
  budgets.show(overview.budgets);
  chart.show(overview);
  ledger.show(overview.revision);
  recipients.show({ recipients: overview.recipients, unknown_recipients: overview.unknown_recipients });
  limits.show(overview.budgets);
  document.title = cards.length > 0 ? `(${cards.length}) Leash` : 'Leash';
}

export function showHoldings(accounts?: AccountHoldings[]): void {
  balances.show(accounts);
  aave.show(accounts);
}
