import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { succeeded } from '../../catalog/envelope.ts';
import { homeFiles } from '../../catalog/wire.ts';
import { isLeashError, LeashError } from '../../money/errors.ts';
import { inert } from '../../money/text.ts';
import { confirm, needsTerminal, tell } from '../prompt.ts';
import { cleaned, render } from '../show/show.entry.ts';
import { done, nextSteps, warnings } from '../show/style.ts';
import { canAsk } from '../terminal.ts';
import { type Flow, serve } from './serve.ts';

export const initPolicy: Flow = async ({ name, connection, input }) => {
  const setup = await import('../../setup/setup.entry.ts');
  const { file, chain, text } = setup.initPolicy({ home: connection.home, chain: input.chain as string | undefined });
  const lines = [
    done(`Wrote ${file}, with very low limits on ${chain} and nobody to pay.`),
    ...nextSteps([
      ['leash policy apply', 'enforce it as it is'],
      ['leash policy edit', 'or change it first'],
    ]),
  ];
  return { ...succeeded(name, { file, text }, chain), text: lines.join('\n') };
};

export const checkPolicy: Flow = async ({ name, connection, input }) => {
  const setup = await import('../../setup/setup.entry.ts');
  const checked = setup.checkPolicy({ home: connection.home, file: input.file as string | undefined });
  const { file, lines, warnings: notes } = cleaned(checked);
  const text = [done(`${file} is a valid policy.`), ...lines.map((line) => `  ${line}`), ...warnings(notes)];
  return { ...succeeded(name, checked), text: text.join('\n') };
};

/** What is sent is the text that was reviewed, whatever happens to the file in between. */
export const applyPolicy: Flow = async (context) => {
  const review = await serve(context, 'policy_review', {});
  if (!review.ok || context.input.preview) return review;
  tell(render('policy_review', review.data));
  return serve(context, 'policy_apply', { text: review.data.text }, 'apply this');
};

function openEditor(file: string): void {
  const chosen = process.env.VISUAL || process.env.EDITOR;
  if (!chosen && !canAsk()) throw needsTerminal(`There is no terminal. Edit ${file}, then run \`leash policy apply\`.`);
  // The variable may hold options, as in `code --wait`, so a shell reads it.
  const { status } = spawnSync('/bin/sh', ['-c', `${chosen || 'vi'} "$1"`, 'editor', file], { stdio: [0, 2, 2] });
  if (status === 0) return;
  const message = `The editor failed, so nothing was applied. Set EDITOR, or edit ${file} and run \`leash policy apply\`.`;
  throw new LeashError('aborted', 'editor-failed', message);
}

export const editPolicy: Flow = async (context) => {
  const { home, policy } = homeFiles(context.connection.home);
  if (!existsSync(policy)) (await import('../../setup/setup.entry.ts')).initPolicy({ home });
  const unapplied = (): void => tell('Your edit is saved. While it differs from the applied policy, nothing can move.');
  for (;;) {
    openEditor(policy);
    const reply = await applyPolicy(context).catch((thrown) => {
      if (isLeashError(thrown)) unapplied();
      throw thrown;
    });
    if (reply.ok) return { ...reply, text: render('policy_apply', reply.data) };
    if (reply.error === 'validation_error' && canAsk() && !context.passphraseFile) {
      tell(inert(reply.message, 2000));
      if (await confirm('Edit it again?')) continue;
    }
    unapplied();
    return reply;
  }
};
