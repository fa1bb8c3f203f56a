import type { Overview } from '../../catalog/owner-results.ts';
import type { Frozen } from '../../catalog/results.ts';
import { ask } from './api.ts';
import { button, type Child, h } from './dom.ts';
import { counted, moment } from './format.ts';
import { icon } from './icons.ts';
import { confirmAsOwner, withPassphrase } from './passphrase.ts';
import { changeList } from './policy-change.ts';
import { badge, inSandbox, notice, toast } from './widgets.ts';

export type Standing = Pick<Overview, 'frozen' | 'policy_state'>;

const whyFrozen = ({ by, at, reason }: Frozen): string => `“${reason}” (${by}, ${moment(at)})`;

/** One click and no question: it is for emergencies, and moves nothing. */
async function freeze(): Promise<void> {
  const reply = await ask('freeze', {});
  if (!reply.ok) toast(reply.message, 'bad');
}

async function unfreeze(): Promise<void> {
  const preview = await ask('unfreeze', { preview: true });
  if (!preview.ok) return toast(preview.message, 'bad');
  const { was, missed, warnings } = preview.data;
  const gaps = missed
    .filter(({ transactions }) => transactions !== 0)
    .map(({ chain, account, transactions }) =>
      transactions === null
        ? `${account} on ${chain} could not be checked.`
        : `${account} on ${chain} made ${counted(transactions, 'transaction')} that the ledger does not hold.`,
    );
  const body = [
    was && h('p', 'note', whyFrozen(was)),
    changeList('Loosens', 'wait', ['Agents can pay again, within the policy.']),
    changeList('Check first', 'bad', [...gaps, ...warnings]),
  ];
  if (!(await confirmAsOwner('Let payments flow again?', body, 'Unfreeze'))) return;
  const reply = await withPassphrase((passphrase) => ask('unfreeze', { passphrase }));
  if (reply.ok) toast('Payments can flow again.');
  else toast(reply.message, 'bad');
}

/** The right end of the top bar. */
export function drawControls(standing?: Standing & { waiting: number }): Child {
  if (!standing) return undefined;
  const { frozen, policy_state, waiting } = standing;
  const toCards = (): void => document.querySelector<HTMLElement>('.card')?.focus();
  const state = frozen ? 'Frozen' : policy_state === 'applied' ? 'Active' : 'Stopped';
  const tone = ({ Frozen: 'cold', Active: 'good', Stopped: 'wait' } as const)[state];
  return [
    inSandbox() && badge('Sandbox'),
    waiting > 0 && button(`${waiting} waiting`, { class: 'badge wait', 'data-key': 'waiting' }, toCards),
    badge([h('i', 'dot'), state], tone),
    frozen
      ? button('Unfreeze', { 'data-key': 'freeze' }, unfreeze)
      : button([icon('freeze'), 'Freeze'], { 'data-key': 'freeze', title: 'Stop all new payments at once' }, freeze),
  ];
}

/** Why nothing can move, if that is so. */
export function drawStops({ frozen, policy_state }: Standing): Child {
  const unapplied = 'Nothing moves until you run `leash policy apply`, or undo the edit.';
  return [
    frozen &&
      notice(
        frozen.cause === 'tamper' ? 'bad' : 'cold',
        'freeze',
        frozen.cause === 'tamper' ? 'The wallet froze itself' : 'The wallet is frozen',
        `Nothing new is signed. ${whyFrozen(frozen)}`,
      ),
    policy_state === 'none' &&
      notice('wait', 'warning', 'There is no policy', 'Nothing moves until you set limits with `leash policy init`.'),
    policy_state === 'changed-not-applied' &&
      notice('wait', 'warning', 'policy.yaml differs from the policy in force', unapplied),
  ];
}
