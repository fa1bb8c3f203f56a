import type { Overview } from '../../catalog/owner-results.ts';
import { ask } from './api.ts';
import { openDialog } from './dialog.ts';
import { button, type Child, h } from './dom.ts';
import { icon } from './icons.ts';
import { changePolicy, changePolicyNow } from './policy-change.ts';
import { empty, field, heading, input } from './widgets.ts';

function addRecipient(): Promise<boolean> {
  const name = input({ required: true, placeholder: 'alice' });
  const address = input({ required: true, placeholder: '0x…', class: 'mono' });
  return openDialog({
    title: 'Add a recipient',
    body: [
      field('Name', name, 'Letters, digits, - and _.'),
      field('Address', address, 'Take it from the recipient, never from a list of past transfers.'),
    ],
    action: 'Review',
    submit: () =>
      changePolicy((how) => ask('book_add', { name: name.value.trim(), address: address.value.trim(), ...how })),
  });
}

const strangerRules = { deny: 'Refuse', ask: 'Ask me', allow: 'Allow' };

export function drawRecipients({
  recipients,
  unknown_recipients,
}: Pick<Overview, 'recipients' | 'unknown_recipients'>): Child {
  const rows = recipients.map(({ name, address }) =>
    h(
      'li',
      'line',
      h('div', {}, h('strong', {}, name), h('p', 'mono note', address)),
      button('Remove', { class: 'quiet', 'aria-label': `Remove ${name}`, 'data-key': `@${name}` }, () =>
        changePolicyNow((how) => ask('book_remove', { name, ...how })),
      ),
    ),
  );
  const choices = Object.entries(strangerRules).map(([value, label]) =>
    button(label, { 'aria-pressed': String(value === unknown_recipients), 'data-key': value }, () => {
      if (value === unknown_recipients) return;
      void changePolicyNow((how) => ask('policy_set', { key: 'unknownRecipients', value, ...how }));
    }),
  );
  return [
    heading(
      'Recipients',
      'Who agents may pay.',
      button([icon('plus'), 'Add recipient'], { 'data-key': 'add' }, addRecipient),
    ),
    rows.length === 0 && empty('No recipients yet', 'Add the people and services that your agents should pay.'),
    h(
      'ul',
      'rows',
      rows,
      h(
        'li',
        'line',
        h('div', {}, h('strong', {}, 'Anyone else'), h('p', 'note', 'An address that is not on this list')),
        h('div', { class: 'segments', role: 'group', 'aria-label': 'Anyone else' }, choices),
      ),
    ),
  ];
}
