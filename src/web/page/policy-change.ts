import type { Envelope } from '../../catalog/envelope.ts';
import type { PolicyChange } from '../../catalog/owner-results.ts';
import { type Child, h } from './dom.ts';
import { confirmAsOwner, withPassphrase } from './passphrase.ts';
import { sentence, type Tone, toast } from './widgets.ts';

export function changeList(title: string, tone: Tone, lines: string[]): Child {
  const items = lines.map((line) => h('li', {}, sentence(line)));
  return lines.length > 0 && h('div', `changes ${tone}`, h('strong', {}, title), h('ul', {}, items));
}

/**
 * Has the keeper say what a change loosens and tightens, and applies it once the owner agrees.
 * Returns a problem, which is empty if the owner only backed out, or nothing once it is applied.
 */
export async function changePolicy(
  send: (how: { preview?: boolean; passphrase?: string }) => Promise<Envelope<PolicyChange>>,
): Promise<string | undefined> {
  const preview = await send({ preview: true });
  if (!preview.ok) return preview.message;
  const { loosens, tightens } = preview.data;
  if (loosens.length + tightens.length === 0) return 'That is what the policy already says.';
  const lists = [changeList('Loosens', 'wait', loosens), changeList('Tightens', 'good', tightens)];
  if (!(await confirmAsOwner('Apply this change?', lists, 'Apply'))) return '';
  const reply = await withPassphrase((passphrase) => send({ passphrase }));
  if (!reply.ok) return reply.message;
  toast('The policy is changed.');
  return undefined;
}

/** The same, for a control that has no form to show a problem in. */
export async function changePolicyNow(send: Parameters<typeof changePolicy>[0]): Promise<void> {
  const problem = await changePolicy(send);
  if (problem) toast(problem, 'bad');
}
