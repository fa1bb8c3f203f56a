import { greet } from '../../chat/engine.ts';
import { modelLabel, type Settings, usableSettings, whereKeyIs } from '../../chat/model/settings.ts';
import { notPaired, pairAgent, wasPaired } from '../../chat/pairing.ts';
import { call } from '../../client/agent.ts';
import type { Connection } from '../../client/connection.ts';
import { dataOf, ownerCall } from '../../client/owner.ts';
import { isLeashError, LeashError } from '../../money/errors.ts';
import type { Context } from '../command.ts';
import { passphraseFileOf } from '../passphrase.ts';
import { confirm, tell } from '../prompt.ts';
import { render } from '../show/show.entry.ts';
import { done } from '../show/style.ts';
import { setFirstLimits } from './limits.ts';
import { heading } from './menu.ts';
import { chooseModel } from './model.ts';
import { openWallet, passphraseOf, type Visit } from './wallet.ts';

// No progress is stored. Each step looks at the wallet itself, so an interrupted first run goes on where it stopped.

export function modelLines(wallet: Connection, settings: Settings): string {
  const place = whereKeyIs(wallet, settings);
  return [done(`The agent thinks with ${modelLabel(settings)}.`), ...(place ? [`  Its key is in ${place}.`] : [])].join(
    '\n',
  );
}

async function pair(visit: Visit): Promise<void> {
  const { connection } = visit.context;
  try {
    await greet(connection);
  } catch (thrown) {
    if (!isLeashError(thrown) || thrown.reason !== 'not-paired') throw thrown;
    // The owner may have cut it off on purpose.
    if (wasPaired(connection) && !(await confirm("The wallet's own agent was cut off. Pair it again?")))
      throw notPaired();
    await pairAgent(connection, await passphraseOf(visit, "pair the wallet's own agent"));
  }
}

async function showDeposit({ home }: Connection): Promise<void> {
  const deposit = dataOf(await call({ home }, 'address', {}));
  heading('Where to deposit');
  tell((await import('../show/qr.entry.ts')).qrCode(deposit.address));
  tell(render('address', deposit));
  tell('The key is on this machine, so keep the balance small.');
}

/** For a person at a terminal: the wallet, its limits and its agent. The model is left to `readyToChat`. */
export async function readyWallet(context: Context): Promise<Visit> {
  const visit = await openWallet(context);
  const wallet = visit.context.connection;
  const { policy_state, default_chain } = dataOf(await ownerCall(wallet, 'overview', {}));
  if (policy_state === 'none')
    await setFirstLimits(wallet, default_chain, () => passphraseOf(visit, 'apply the limits'));
  if (!wasPaired(wallet) && !wallet.sandbox) await showDeposit(wallet);
  await pair(visit);
  return visit;
}

export async function readyToChat(context: Context): Promise<Visit> {
  try {
    const visit = await readyWallet(context);
    const wallet = visit.context.connection;
    if (!usableSettings(wallet)) tell(modelLines(wallet, await chooseModel(wallet)));
    return visit;
  } catch (thrown) {
    if (!isLeashError(thrown) || thrown.reason !== 'declined') throw thrown;
    // "Nothing was done" would be untrue of the steps before this one.
    throw new LeashError('aborted', 'declined', 'Run `leash` to go on from here.');
  }
}

/** With nobody to ask, a passphrase file is enough to pair the agent, but only for the first time. */
export async function readyUnattended(context: Context): Promise<void> {
  const { connection } = context;
  if (wasPaired(connection)) return;
  dataOf(await call({ home: connection.home, sandbox: connection.sandbox }, 'book_list', {}));
  if (passphraseFileOf(context)) await pairAgent(connection, await passphraseOf({ context, owner: {} }, 'pair'));
}
