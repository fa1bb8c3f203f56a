import type { Status } from '../../catalog/operations.ts';
import type { Payment } from '../../catalog/payment.ts';
import { ask, type Reply } from './api.ts';
import { button, type Child, h, type Part, part } from './dom.ts';
import { exact, moment } from './format.ts';
import { amountOf, described, feeOf, mono, statusBadge, statusLooks, titleOf, transactionOf } from './payment.ts';
import { empty, facts, heading, notice, panel, select, sentence } from './widgets.ts';

const pageSize = 25;
const opened = new Set<string>();

function drawRow(payment: Payment): HTMLElement {
  const { agent, account, chain, created_at, count = 1, message, received, request_id, authority } = payment;
  const key = [agent, request_id, created_at].join(' ');
  const about = [created_at && moment(created_at), agent, chain, count > 1 && `${count} times`, payment.memo];
  const row = h(
    'details',
    { open: opened.has(key) },
    h(
      'summary',
      { 'data-key': key },
      h('div', 'what', h('strong', {}, titleOf(payment)), h('p', 'note', about.filter(Boolean).join(' · '))),
      h('span', 'sum', amountOf(payment)),
      statusBadge(payment),
      message && payment.status !== 'awaiting_approval' && h('p', 'why', sentence(message)),
    ),
    facts([
      ['Request', described(payment.description)],
      ['Reason', mono(payment.reason)],
      ['Received', received && `${exact(received)} ${payment.buy_token ?? payment.token}`],
      ['Fee', feeOf(payment)],
      ['Account', `${account} on ${chain}`],
      ['Made by', authority && (authority === 'owner' ? 'You, outside the policy' : 'Aave protection')],
      ['Note', payment.memo],
      ['Warnings', payment.warnings.join(' ')],
      ['Request id', mono(request_id)],
      ['Transaction', transactionOf(payment)],
    ]),
  );
  row.addEventListener('toggle', () => (row.open ? opened.add(key) : opened.delete(key)));
  return h('li', 'entry', row);
}

/** Every agent's requests, a page at a time. `show` takes the wallet's revision. */
export function ledgerPart(): Part<number> {
  const statuses = Object.entries(statusLooks).map(([status, [label]]): [string, string] => [status, label]);
  const filter = select([['', 'Everything'], ...statuses]);
  /** Where each page that was turned to begins. */
  let starts: number[] = [];
  let shownRevision: number | undefined;
  let latestLoad = 0;

  const list = part(h('div'), (reply: Reply<'requests_ledger'>): Child => {
    if (!reply.ok) return notice('wait', 'warning', 'The ledger could not be read', reply.message);
    const { requests, next } = reply.data;
    if (requests.length === 0 && starts.length === 0) {
      return empty('Nothing to show', 'Every payment that an agent asks for is listed here, refused ones too.');
    }
    const newer = starts.length > 0 && button('Newer', { 'data-key': 'newer' }, () => load(starts.slice(0, -1)));
    const older = next !== null && button('Older', { 'data-key': 'older' }, () => load([...starts, next]));
    return [h('ul', 'rows', requests.map(drawRow)), (newer || older) && h('footer', 'pager', newer, older)];
  });

  async function load(newStarts: number[]): Promise<void> {
    starts = newStarts;
    const thisLoad = ++latestLoad;
    const status = (filter.value || undefined) as Status | undefined;
    const reply = await ask('requests_ledger', { status, limit: pageSize, before: starts.at(-1) });
    if (thisLoad === latestLoad) list.show(reply);
    if (!reply.ok) shownRevision = undefined;
  }

  filter.ariaLabel = 'Show only';
  filter.addEventListener('change', () => load([]));
  const element = panel('Ledger');
  element.append(heading('Ledger', 'Every agent’s requests, newest first.', filter), list.element);
  return {
    element,
    show(revision) {
      if (revision !== shownRevision) void load(starts);
      shownRevision = revision;
    },
  };
}
