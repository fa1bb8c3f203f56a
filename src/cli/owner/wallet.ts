import { existsSync } from 'node:fs';
import { failed, succeeded } from '../../catalog/envelope.ts';
import { homeFiles } from '../../catalog/wire.ts';
import { ownerCall } from '../../client/owner.ts';
import { invalid } from '../../money/errors.ts';
import type { Context } from '../command.ts';
import { askNewPassphrase, withPassphrase } from '../passphrase.ts';
import { askSecret, readSecretFile, tell } from '../prompt.ts';
import { cleaned } from '../show/show.entry.ts';
import { done, facts, nextSteps, warnings, when } from '../show/style.ts';
import { canAsk, whileWaiting } from '../terminal.ts';
import { confirmPhrase, phraseNote } from './phrase.ts';
import { type Flow, requireKeeper } from './serve.ts';

export async function firstPassphrase({ passphraseFile }: Context): Promise<string> {
  const { checkNewPassphrase } = await import('../../setup/setup.entry.ts');
  if (passphraseFile !== undefined) return readSecretFile(passphraseFile, 'passphrase');
  if (canAsk())
    tell('Choose a passphrase. It encrypts the keys, and loosening any limit takes it. Never give it to an agent.');
  return askNewPassphrase(checkNewPassphrase);
}

export const init: Flow = async (context) => {
  const setup = await import('../../setup/setup.entry.ts');
  const { home, vault } = homeFiles(context.connection.home);
  if (context.connection.sandbox) throw invalid('sandbox-init', '`leash sandbox up` makes the sandbox wallet.');
  if (existsSync(vault)) throw setup.walletExists(vault);
  const chain = setup.firstChain(context.input.chain as string | undefined);
  const imported = context.input.import ? setup.parsePhrase(await askSecret('Recovery phrase')) : undefined;
  const passphrase = await firstPassphrase(context);
  const phrase = imported ?? setup.newPhrase();
  if (!imported) await confirmPhrase(context, phrase);
  const { address, account } = await setup.initWallet({ home, passphrase, phrase, chain });
  const note = imported ? undefined : phraseNote(context, phrase, account);
  const lines = [
    done(`The wallet is in ${home}.`),
    ...facts([
      ['Address', address],
      ['Chain', chain],
    ]),
    ...warnings(note ? [note] : []),
    ...nextSteps([
      ['leash unlock', 'start the keeper'],
      ['leash policy edit', 'set the limits; until then nothing can leave'],
      ['leash address', 'see where to deposit'],
    ]),
  ];
  return { ...succeeded('init', { home, address, account, note }, chain), text: lines.join('\n') };
};

export const restore: Flow = async (context) => {
  const setup = await import('../../setup/setup.entry.ts');
  const { home, vault } = homeFiles(context.connection.home);
  const file = context.input.file as string;
  if (existsSync(vault)) throw setup.walletExists(vault);
  const attempt = (passphrase: string) =>
    whileWaiting('Restoring', setup.restoreWallet({ home, file, passphrase })).then(
      (data) => succeeded('restore', data),
      (thrown) => failed('restore', thrown),
    );
  const reply = await withPassphrase(context, 'restore', attempt, 'The passphrase of the backup: ');
  if (!reply.ok) return reply;
  const { made_at, accounts } = cleaned(reply.data);
  const lines = [
    done(`The wallet is back in ${home} as of ${when(made_at)}. It is frozen, since it knows no later payment.`),
    ...facts(accounts.map(({ name, address }) => [name, address])),
    ...nextSteps([
      ['leash unlock', 'start the keeper'],
      ['leash unfreeze', 'see what the backup missed, and go on'],
    ]),
  ];
  return { ...reply, text: lines.join('\n') };
};

export const changePassphrase: Flow = async (context) => {
  const { checkNewPassphrase } = await import('../../setup/setup.entry.ts');
  const file = context.input.new_passphrase_file as string | undefined;
  const readNew = (): Promise<string> | string => {
    if (file !== undefined) return file === '-' ? askSecret('New passphrase') : readSecretFile(file, 'new passphrase');
    return askNewPassphrase(
      checkNewPassphrase,
      'Give the new passphrase on a terminal, or with --new-passphrase-file FILE.',
    );
  };
  await requireKeeper(context);
  const change = async (passphrase: string) => {
    const checked = await ownerCall(context.connection, 'passphrase_check', {}, passphrase);
    if (!checked.ok) return checked;
    return ownerCall(context.connection, 'passphrase_change', { new_passphrase: await readNew() }, passphrase);
  };
  if (context.connection.sandbox) throw invalid('sandbox-passphrase', 'The sandbox keeps a passphrase of its own.');
  return withPassphrase(context, 'change the passphrase', change, 'Present passphrase: ');
};
