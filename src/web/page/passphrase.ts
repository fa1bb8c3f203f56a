import type { Envelope } from '../../catalog/envelope.ts';
import { ask } from './api.ts';
import { openDialog } from './dialog.ts';
import type { Child } from './dom.ts';
import { field, input, inSandbox } from './widgets.ts';

/** Kept here and nowhere else, so a reload forgets it. */
let remembered: string | undefined;

export const knowsPassphrase = (): boolean => remembered !== undefined;

export const holdsPassphrase = (text: string): boolean => remembered !== undefined && text.includes(remembered);

export function forgetPassphrase(): void {
  remembered = undefined;
}

/** Runs a call with the remembered passphrase, and forgets one that the vault no longer takes. */
export async function withPassphrase<R extends Envelope>(run: (passphrase?: string) => Promise<R>): Promise<R> {
  const reply = await run(remembered);
  if (!reply.ok && reply.error === 'vault_error') forgetPassphrase();
  return reply;
}

/** Shows what is about to happen, with a box for the passphrase unless this page load has already had it. */
export function confirmAsOwner(title: string, body: Child, action: string): Promise<boolean> {
  const box = knowsPassphrase() ? undefined : input({ type: 'password', required: true });
  const where = inSandbox() ? 'The sandbox’s is in the file that leash web named in your terminal. ' : '';
  return openDialog({
    title,
    action,
    body: [body, box && field('Passphrase', box, `${where}Kept in this tab’s memory until you reload or close it.`)],
    async submit() {
      if (!box) return undefined;
      const passphrase = box.value;
      const reply = await ask('passphrase_check', { passphrase });
      box.value = '';
      if (!reply.ok) return reply.message;
      remembered = passphrase;
      return undefined;
    },
  });
}
