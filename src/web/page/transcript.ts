import type { Envelope } from '../../catalog/envelope.ts';
import type { Payment } from '../../catalog/payment.ts';
import type { Entry } from '../../chat/events.ts';
import { h } from './dom.ts';
import { exact } from './format.ts';
import { icon } from './icons.ts';
import { markdown } from './markdown.ts';
import { described, feeOf, statusBadge, transactionOf } from './payment.ts';
import { badge, notice, sentence } from './widgets.ts';

export const transcript = h('div', { class: 'transcript', role: 'log', 'aria-label': 'Conversation' });
let entries: Entry[] = [];

/** Every word is the keeper's, in a frame that a model's text cannot take on. */
function drawPayment(envelope: Envelope<Payment>): HTMLElement {
  const payment = envelope.data?.status && envelope.data.description ? (envelope.data as Payment) : undefined;
  const unknown = !envelope.ok && envelope.error === 'outcome_unknown';
  const state = payment ? statusBadge(payment) : unknown ? badge('Not known yet', 'wait') : badge('Not made', 'bad');
  const paid = envelope.ok ? envelope.data : undefined;
  return h(
    'div',
    'receipt',
    h('header', {}, h('span', 'note', 'From the wallet'), state),
    payment && h('p', {}, described(payment.description)),
    !envelope.ok && h('p', 'note', sentence(envelope.message)),
    paid?.buy_token && paid.received && h('p', {}, `Received ${exact(paid.received)} ${paid.buy_token}.`),
    paid?.warnings.map((warning) => h('p', 'reasons', warning)),
    paid && h('p', 'note hash', paid.fee && ['Fee ', feeOf(paid), ' · '], transactionOf(paid)),
  );
}

function drawEntry(entry: Entry): HTMLElement {
  switch (entry.type) {
    case 'user':
      return h('p', 'mine', entry.text);
    case 'text':
      return h('div', 'reply', markdown(entry.text));
    case 'reasoning':
      return h('details', 'reasoning note', h('summary', {}, 'Reasoning'), h('p', {}, entry.text));
    case 'tool':
      return h(
        'p',
        'tool note',
        icon(entry.refusal ? 'cross' : 'step'),
        h('span', {}, entry.line, entry.refusal && `: ${entry.refusal}`),
      );
    case 'payment':
      return drawPayment(entry.envelope);
    case 'notice':
      return h('p', 'note', sentence(entry.text));
    case 'error':
      return notice('bad', 'warning', 'That did not work', entry.message);
  }
}

/** Keeps what is already drawn, so that a screen reader does not hear the conversation again. */
export function showTranscript(next: readonly Entry[]): void {
  const differs = entries.findIndex((entry, at) => JSON.stringify(entry) !== JSON.stringify(next[at]));
  const kept = differs === -1 ? entries.length : differs;
  for (const stale of [...transcript.children].slice(kept)) stale.remove();
  transcript.append(...next.slice(kept).map(drawEntry));
  entries = [...next];
}

export function showSaid(entry: Entry): void {
  const last = entries.at(-1);
  if ((entry.type === 'text' || entry.type === 'reasoning') && last?.type === entry.type) {
    last.text += entry.text;
    transcript.lastElementChild?.replaceChildren(...drawEntry(last).childNodes);
  } else {
    entries.push(entry);
    transcript.append(drawEntry(entry));
  }
}
