import type { Envelope } from '../../catalog/envelope.ts';
import { type ChatState, maxMessageLength } from '../messages.ts';
import { ask } from './api.ts';
import { openDialog } from './dialog.ts';
import { button, type Child, h, part } from './dom.ts';
import { icon } from './icons.ts';
import { holdsPassphrase } from './passphrase.ts';
import { described } from './payment.ts';
import { transcript } from './transcript.ts';
import { notice, toast } from './widgets.ts';

const ideas = ['How much can you spend today?', 'Who are you allowed to pay?', 'What did you pay lately?'];

const box = h('textarea', {
  rows: 1,
  maxlength: maxMessageLength,
  placeholder: 'Ask, or say who to pay',
  'aria-label': 'Message',
});
let status: ChatState['status'] | 'sending' = 'unavailable';

function report(reply: Envelope): boolean {
  if (!reply.ok) toast(reply.message, 'bad');
  return reply.ok;
}

/** The text stays in the box until the agent has taken it. */
async function send(text: string): Promise<void> {
  if (status !== 'ready' || text.trim() === '') return;
  if (holdsPassphrase(text))
    return toast('That holds your passphrase, so it was not sent. The agent never needs it.', 'bad');
  status = 'sending';
  const taken = report(await ask('chat_send', { text }));
  if (!taken && status === 'sending') status = 'ready';
  if (taken && box.value === text) box.value = '';
  scroller.scrollTop = 0;
}

function startOver(): Promise<boolean> {
  return openDialog({
    title: 'Start a new conversation?',
    body: h('p', {}, 'The agent forgets this one. Payments stay in the ledger.'),
    action: 'Start over',
    submit: () => ask('chat_new', {}).then((reply) => (reply.ok ? undefined : reply.message)),
  });
}

function drawQuestion(question: NonNullable<ChatState['question']>): Child {
  if (question.kind === 'approval')
    return notice('wait', 'clock', 'Waiting for you', 'Approve or reject the request on its card.');
  const answer = (yes: boolean) => () => ask('chat_answer', { card: question.id, yes }).then(report);
  return h(
    'div',
    'receipt',
    h('strong', {}, 'Make the same payment again?'),
    h('p', {}, described(question.description)),
    h('p', 'note', question.message),
    h('div', 'answers', button('No', '', answer(false)), button('Pay again', 'primary', answer(true))),
  );
}

function drawStanding({ status, problem = '', question }: ChatState): Child {
  if (question) return drawQuestion(question);
  switch (status) {
    case 'working':
      return h('p', 'working note', h('i', 'dot'), 'Working');
    case 'held':
      return notice(
        'cold',
        'lock',
        'The terminal has the conversation',
        'Leave the chat there to continue it here. The rest of the console works as usual.',
      );
    case 'no-model':
      return notice(
        'plain',
        'chat',
        'No model is set',
        'Run `leash model` in a terminal to choose one. The rest of the console needs none.',
      );
    case 'unavailable':
      return notice('wait', 'warning', 'The chat is not ready', problem);
    case 'ready':
      return h(
        'div',
        'ideas',
        h('strong', {}, 'It handles money, and nothing else'),
        h('p', 'note', 'It pays, swaps and lends within your limits, and cannot widen them.'),
        ideas.map((idea) => button(idea, '', () => send(idea))),
      );
  }
}

const title = part(h('header'), ({ model, status }: ChatState) => [
  h('div', {}, h('h2', {}, 'Agent'), model && h('p', 'note', model)),
  button(
    [icon('plus'), 'New'],
    { class: 'quiet', disabled: status !== 'ready', 'aria-label': 'New conversation', 'data-key': 'new' },
    startOver,
  ),
]);
const standing = part(h('div', { class: 'standing', role: 'status' }), drawStanding);
const action = part(h('div'), (now: ChatState['status']) =>
  now === 'working'
    ? button(icon('stop'), { 'aria-label': 'Stop', 'data-key': 'go' }, () => ask('chat_stop', {}).then(report))
    : button(
        icon('send'),
        { class: 'primary', 'aria-label': 'Send', disabled: now !== 'ready', 'data-key': 'go' },
        () => send(box.value),
      ),
);
const scroller = h('div', 'scroller', h('div', 'said', transcript, standing.element));

box.addEventListener('keydown', (event) => {
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  void send(box.value);
});

export const chatElement = h(
  'aside',
  { class: 'chat', 'aria-label': 'Chat' },
  title.element,
  scroller,
  h('div', 'composer', box, action.element),
);

export function showChat(state: ChatState): void {
  status = state.status;
  box.disabled = status !== 'ready' && status !== 'working';
  title.show(state);
  standing.show(state);
  action.show(state.status);
}
