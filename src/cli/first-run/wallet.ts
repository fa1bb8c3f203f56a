import { existsSync } from 'node:fs';
import { type Envelope, failed, succeeded } from '../../catalog/envelope.ts';
import { homeFiles } from '../../catalog/wire.ts';
import type { Owner } from '../../chat/terminal/asking.ts';
import { type Connection, sandboxHome } from '../../client/connection.ts';
import { dataOf, ownerCall } from '../../client/owner.ts';
import { sandboxFiles } from '../../sandbox/files.ts';
import type { Context } from '../command.ts';
import { confirmPhrase, phraseNote } from '../owner/phrase.ts';
import { localHello } from '../owner/serve.ts';
import { firstPassphrase } from '../owner/wallet.ts';
import { passphraseFileOf, withPassphrase } from '../passphrase.ts';
import { tell } from '../prompt.ts';
import { done, paint } from '../show/style.ts';
import { whileWaiting } from '../terminal.ts';
import { choose, heading } from './menu.ts';

/** One run of the program, and the passphrase once the owner has given it. */
export interface Visit {
  context: Context;
  owner: Owner;
}

const introduction = `I am Leash, a wallet that you talk to. I can pay, swap and lend for you,
but only within limits that you set and I cannot change. I have no shell,
files or web, and I never see your keys.

Ctrl-C stops this set-up, and \`leash\` picks it up again.`;

/** Tries `attempt` with the passphrase, asking for it unless this run already has it. */
export async function asOwner<Data>(
  visit: Visit,
  what: string,
  attempt: (passphrase: string) => Promise<Envelope<Data>>,
): Promise<string> {
  const { context, owner } = visit;
  let last = owner.passphrase ?? '';
  const remembering = (passphrase: string): Promise<Envelope<Data>> => {
    last = passphrase;
    return attempt(passphrase);
  };
  dataOf(await (last ? attempt(last) : withPassphrase(context, what, remembering, `Passphrase, to ${what}: `)));
  owner.passphrase = last;
  return last;
}

export async function passphraseOf(visit: Visit, what: string): Promise<string> {
  const check = (passphrase: string) => ownerCall(visit.context.connection, 'passphrase_check', {}, passphrase);
  return visit.owner.passphrase ?? asOwner(visit, what, check);
}

async function createWallet({ context, owner }: Visit): Promise<void> {
  const setup = await import('../../setup/setup.entry.ts');
  const chain = await choose('Which network? You can add others later.', {
    base: 'Base (low fees; choose this if unsure)',
    arbitrum: 'Arbitrum',
    optimism: 'Optimism',
    ethereum: 'Ethereum (higher fees)',
    'base-sepolia': 'Base Sepolia (a public test network)',
  });
  tell('');
  const passphrase = await firstPassphrase(context);
  const phrase = setup.newPhrase();
  await confirmPhrase(context, phrase);
  const { home } = context.connection;
  const { account } = await setup.initWallet({ home, passphrase, phrase, chain });
  phraseNote(context, phrase, account);
  owner.passphrase = passphrase;
  tell(done(`The wallet is in ${home}.`));
}

/** With no real wallet yet, the person chooses. The question comes again each time, so the sandbox is no dead end. */
async function whichWallet(real: Connection): Promise<Connection> {
  const sandbox = { home: sandboxHome(), sandbox: true };
  const tried = existsSync(sandboxFiles(sandbox.home).state);
  if (!tried) tell(`\n${paint('cyan', introduction)}`);
  const choice = await choose('Where shall we start?', {
    sandbox: tried ? 'The sandbox, as you left it' : 'The sandbox: play money on a private chain, nothing to lose',
    real: 'A real wallet, for small sums',
  });
  return choice === 'sandbox' ? sandbox : real;
}

async function unlock(visit: Visit): Promise<void> {
  const { context } = visit;
  const { startKeeper } = await import('../../setup/setup.entry.ts');
  if (!visit.owner.passphrase) heading('The wallet is locked.');
  await asOwner(visit, 'unlock', (passphrase) =>
    whileWaiting(
      'Unlocking',
      startKeeper({ home: context.connection.home, passphrase, passphraseFile: passphraseFileOf(context) }),
    ).then(
      (started) => succeeded('unlock', started),
      (thrown) => failed('unlock', thrown),
    ),
  );
  tell(done('Unlocked. It stays so until `leash lock` or a restart of this machine.'));
}

/** Makes sure that there is a wallet and that its keeper runs, by asking for what is missing. */
export async function openWallet(given: Context): Promise<Visit> {
  const exists = ({ home }: Connection): boolean => existsSync(homeFiles(home).vault);
  const known = given.connection.sandbox || exists(given.connection);
  const connection = known ? given.connection : await whichWallet(given.connection);
  const visit: Visit = { context: { ...given, connection }, owner: {} };
  if (!connection.sandbox && !exists(connection)) await createWallet(visit);
  if ((await localHello(visit.context)).ok) return visit;
  if (connection.sandbox) {
    const { created } = await whileWaiting(
      'Starting the sandbox',
      (await import('../../sandbox/sandbox.entry.ts')).sandboxUp(),
    );
    const contents = created ? ', with 100 ETH, 10,000 USDC and the contacts alice and bob' : '';
    tell(`${done(`The sandbox is up${contents}.`)}\n  It runs until \`leash sandbox down\`.`);
  } else await unlock(visit);
  return visit;
}
