import { button, type Child, fill, h } from './dom.ts';
import { sentence } from './widgets.ts';

interface Dialog {
  title: string;
  body: Child;
  action: string;
  /** Returns a problem to show, which keeps the dialog open, or nothing when it is done. */
  submit(): Promise<string | undefined>;
}

/** Resolves once the dialog is closed: true if it was carried through. */
export function openDialog({ title, body, action, submit }: Dialog): Promise<boolean> {
  const problem = h('p', { class: 'problem', role: 'alert' });
  const go = h('button', 'primary', action);
  const cancel = button('Cancel', '', () => dialog.close());
  const form = h('form', {}, h('h2', {}, title), body, problem, h('footer', {}, cancel, go));
  const dialog = h('dialog', { 'aria-label': title }, form);
  const setBusy = (busy: boolean): void => {
    go.disabled = cancel.disabled = busy;
  };

  // Once the request has left, Escape cannot take it back and should not look as if it had.
  dialog.addEventListener('cancel', (event) => go.disabled && event.preventDefault());
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    setBusy(true);
    fill(problem);
    const message = await submit();
    setBusy(false);
    if (message === undefined) return dialog.close('done');
    fill(problem, sentence(message));
    (form.querySelector('input') ?? cancel).focus();
  });
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(dialog.returnValue === 'done');
    }),
  );
}
