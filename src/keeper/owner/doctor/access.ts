import { statSync } from 'node:fs';
import type { Check, OwnerResults } from '../../../catalog/owner-results.ts';
import { localAgent } from '../../../catalog/wire.ts';
import { listRequests } from '../../../ledger/find.ts';
import type { Keeper } from '../../keeper.ts';
import { agentsOnSocket } from '../../serve/access.ts';
import { chainsInUse } from '../../settings.ts';
import { fail, ok, warn } from './check.ts';

type Level = OwnerResults['doctor']['level'];

const moveKeeper = 'run the keeper as a user of its own (`leash service install`).';
/** The id of local development chains, the sandbox among them. */
const localChainId = 31_337;

/** The keeper cannot see what an agent can do, only how it connects, so this is the most that the signs allow. */
export function protectionLevel({ start, vault, ledger }: Keeper): Level {
  const { agents } = vault.contents;
  const outside = agents.filter(({ builtin }) => !builtin);
  if (start.listen && outside.length > 0 && !outside.some(({ name }) => agentsOnSocket.has(name))) return 3;
  const byShell = listRequests(ledger, { agent: localAgent, limit: 1 }).requests.length > 0;
  return agents.length > 0 && !outside.some(({ tokenHash }) => tokenHash) && !byShell ? 2 : 1;
}

export function protectionCheck(keeper: Keeper): Check {
  const level = protectionLevel(keeper);
  if (level === 3)
    return ok('protection', "Level 3, provided that no agent has a shell as the keeper's user or as root.");
  if (level === 2) return ok('protection', 'Level 2: only the built-in agent is in use, and it has no shell.');
  const detail = 'Level 1 for an agent with a shell as this user; level 2 for one that has only tools.';
  return warn('protection', detail, `Keep the balance small, or ${moveKeeper}`);
}

export function permissionsCheck({ files }: Keeper): Check {
  const { home, vault, ledger, socket } = files;
  const stats = [home, vault, ledger, socket].map((path) => ({
    path,
    file: statSync(path, { throwIfNoEntry: false }),
  }));
  const missing = stats.find(({ file }) => !file);
  if (missing) return fail('permissions', `${missing.path} is gone.`, 'Run `leash backup FILE` now, before locking.');
  const open = stats.filter(({ file }) => file && file.mode & 0o077).map(({ path }) => path);
  if (open.length === 0) return ok('permissions', `Only this user can read ${home}.`);
  return fail('permissions', "The wallet's files are open to other users.", `chmod go-rwx ${open.join(' ')}`);
}

export function passphraseCheck(keeper: Keeper): Check {
  const name = 'passphrase';
  const path = keeper.start.passphraseFile;
  const file = path === undefined ? undefined : statSync(path, { throwIfNoEntry: false });
  // A pipe, as in `<(pass show leash)`, leaves nothing behind.
  if (!file?.isFile() || path?.startsWith('/dev/')) return ok(name, 'The keeper knows of no file that holds it.');
  if (file.mode & 0o077 || (file.uid !== 0 && file.uid !== process.getuid?.())) {
    return fail(name, `Another user can read ${path}.`, `Make it the keeper user's own, and run: chmod 600 ${path}`);
  }
  const level = protectionLevel(keeper);
  if (level === 3) return ok(name, `Only the keeper's user can read ${path}.`);
  const chains = chainsInUse(keeper.settings).filter(({ id }) => id !== localChainId);
  if (chains.length === 0) return ok(name, `It is in ${path}, which is fine for a local chain's play money.`);
  const atStake = level === 1 && chains.some(({ testnet }) => !testnet);
  const detail = `An agent with a shell as this user could read ${path}, and then take everything.`;
  return (atStake ? fail : warn)(name, detail, `Delete it and type the passphrase instead, or ${moveKeeper}`);
}
