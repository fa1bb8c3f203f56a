import type { Card } from '../messages.ts';
import { ask } from './api.ts';
import { button, type Child, h, type Part } from './dom.ts';
import { brief, dollars, moment } from './format.ts';
import { icon } from './icons.ts';
import { confirmAsOwner, knowsPassphrase, withPassphrase } from './passphrase.ts';
import { amountOf, described, feeOf } from './payment.ts';
import { toast } from './widgets.ts';

/** Long enough that a click meant for something else cannot approve a card that slid under the pointer. */
const steadyMs = 600;

function terms({ request }: Card): Child {
  const usd = request.amount_usd && h('small', {}, dollars(request.amount_usd));
  const reasons = [...(request.approval_reasons ?? []), ...request.warnings];
  return [
    request.amount && h('p', 'amount', amountOf(request), usd),
    h('p', 'description', described(request.description)),
    request.memo && h('p', 'note', 'The agent’s note: ', h('q', {}, request.memo)),
    h(
      'ul',
      'reasons',
      reasons.map((reason) => h('li', {}, reason)),
    ),
  ];
}

async function approve(card: Card): Promise<void> {
  const agreed =
    knowsPassphrase() || (await confirmAsOwner('Approve this request?', h('div', 'terms', terms(card)), 'Approve'));
  if (!agreed) return;
  const reply = await withPassphrase((passphrase) => ask('approve', { card: card.id, passphrase }));
  if (!reply.ok) return toast(reply.message, 'bad');
  toast(reply.data.status === 'confirmed' ? 'Approved and confirmed.' : 'Approved. It is not confirmed yet.');
}

async function reject(card: Card): Promise<void> {
  const reply = await ask('reject', { card: card.id });
  if (reply.ok) toast('Rejected. The agent is told so.');
  else toast(reply.message, 'bad');
}

function drawCard(card: Card): HTMLElement {
  const { agent, account, chain, expires_at, fee } = card.request;
  const answer = (send: (card: Card) => Promise<void>) => async (): Promise<void> => {
    answers.disabled = true;
    await send(card);
    answers.disabled = false;
  };
  const answers = h(
    'fieldset',
    'answers',
    button('Reject', '', answer(reject)),
    button('Approve', 'primary', answer(approve)),
  );
  const most = card.request.fee_max ? `, at most ${brief(card.request.fee_max)}` : '';
  const about = [`From ${account} on ${chain}`, fee && `fee about ${feeOf(card.request)}${most}`]
    .filter(Boolean)
    .join(' · ');
  return h(
    'article',
    { class: 'card', tabindex: -1, 'aria-label': `Request from ${agent}` },
    h(
      'header',
      {},
      icon('clock'),
      h('span', {}, h('strong', {}, agent), ' asks for your approval'),
      expires_at && h('time', { datetime: expires_at }, `until ${moment(expires_at)}`),
    ),
    h('div', 'terms', terms(card)),
    h('footer', {}, h('p', 'note', about), answers),
  );
}

/** Cards stay as they are while others come and go, and a new one joins at the end. */
export function waitingPart(): Part<Card[]> {
  const list = h('section', { class: 'waiting', 'aria-label': 'Waiting for you' });
  const drawn = new Map<string, { element: HTMLElement; steadyTimer?: number }>();
  return {
    element: list,
    show(cards) {
      const gone = [...drawn].filter(([id]) => !cards.some((card) => card.id === id));
      for (const [id, { element }] of gone) {
        element.remove();
        drawn.delete(id);
      }
      for (const card of cards.filter(({ id }) => gone.length > 0 || !drawn.has(id))) {
        const { element, steadyTimer } = drawn.get(card.id) ?? { element: list.appendChild(drawCard(card)) };
        clearTimeout(steadyTimer);
        element.classList.add('moving');
        drawn.set(card.id, {
          element,
          steadyTimer: window.setTimeout(() => element.classList.remove('moving'), steadyMs),
        });
      }
    },
  };
}
