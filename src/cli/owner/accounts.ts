import { isatty } from 'node:tty';
import { dataOf, ownerCall } from '../../client/owner.ts';
import { invalid } from '../../money/errors.ts';
import { quoted } from '../../money/text.ts';
import type { Context } from '../command.ts';
import { withPassphrase } from '../passphrase.ts';
import { ask, askSecret, needsTerminal, readSecretFile } from '../prompt.ts';
import { render } from '../show/show.entry.ts';
import { warnings } from '../show/style.ts';
import { confirmPhrase, phraseNote } from './phrase.ts';
import { type Flow, serve } from './serve.ts';

/** Before any secret is typed or written down in vain. */
async function freeName(context: Context): Promise<string> {
  const name = context.input.name as string;
  const { accounts } = dataOf(await serve(context, 'account_list', {}));
  if (!accounts.some((account) => account.name === name)) return name;
  throw invalid('account-exists', `There is already an account ${quoted(name)}. Choose another name.`);
}

export const createAccount: Flow = async (context) => {
  const name = await freeName(context);
  const phrase = (await import('../../setup/setup.entry.ts')).newPhrase();
  const reply = await withPassphrase(context, `create account ${name}`, async (passphrase) => {
    const checked = await ownerCall(context.connection, 'passphrase_check', {}, passphrase);
    if (!checked.ok) return checked;
    await confirmPhrase(context, phrase);
    return ownerCall(context.connection, 'account_import', { name, secret: phrase }, passphrase);
  });
  if (!reply.ok) return reply;
  const note = phraseNote(context, phrase, name);
  const text = [render('account_import', reply.data), ...warnings(note ? [note] : [])].join('\n');
  return { ...reply, data: { ...reply.data, note }, text };
};

async function secretsOf(keystore: string | undefined): Promise<{ secret: string; keystore_password?: string }> {
  const what = "The keystore's password";
  if (keystore !== undefined) {
    return {
      secret: readSecretFile(keystore, 'keystore'),
      keystore_password: await askSecret(what, { mayBeEmpty: true }),
    };
  }
  const secret = await askSecret('Recovery phrase or private key');
  if (!secret.trimStart().startsWith('{')) return { secret };
  const otherwise = 'Give the keystore with --keystore FILE, and its password on stdin.';
  return { secret, keystore_password: await ask(`${what}: `, { hidden: true, otherwise }) };
}

export const importAccount: Flow = async (context) => {
  const name = await freeName(context);
  const secrets = await secretsOf(context.input.keystore as string | undefined);
  return serve(context, 'account_import', { name, index: context.input.index, ...secrets });
};

/** A pipe or a file would keep the phrase, and so would a model's context. */
export const exportAccount: Flow = async (context) => {
  if (!isatty(1)) throw needsTerminal('A recovery phrase or a key is shown only on a terminal.');
  return serve(context, 'account_export', context.input, 'show the keys');
};
