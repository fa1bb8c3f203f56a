import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { localAgent } from '../../catalog/wire.ts';
import { LeashError } from '../../money/errors.ts';
import { note } from '../audit.ts';
import type { Keeper } from '../keeper.ts';

export const hashToken = (token: string): string => createHash('sha256').update(token).digest('hex');

/** Only the keeper's own user can reach the socket, so these agents are known to run as that user. */
export const agentsOnSocket = new Set<string>();

/** The agent that a token belongs to. Only the local socket may be used without one. */
export function agentOf(keeper: Keeper, authorization: string | undefined, local: boolean): string {
  if (authorization === undefined && local) return localAgent;
  const token = /^Bearer (\S+)$/i.exec(authorization ?? '')?.[1];
  const hash = token && hashToken(token);
  const agent = hash && keeper.vault.contents.agents.find(({ tokenHash }) => tokenHash === hash);
  if (agent && local) agentsOnSocket.add(agent.name);
  if (agent) return agent.name;
  note(keeper, 'unauthorized', {}, { local });
  const cause = token
    ? 'That token is unknown or was revoked.'
    : 'This keeper needs a token, in LEASH_TOKEN or LEASH_TOKEN_FILE.';
  throw new LeashError(
    'unauthorized',
    token ? 'bad-token' : 'token-required',
    `${cause} The owner makes one with \`leash agent add NAME\`.`,
  );
}

/** Once the owner has paired an agent, dropping the token must not be a way round its limits or its revocation. */
export function requireTokenIfPaired(keeper: Keeper, agent: string): void {
  if (agent !== localAgent || keeper.vault.contents.agents.every(({ builtin }) => builtin)) return;
  note(keeper, 'unauthorized', { agent });
  const message =
    "This wallet has paired agents, so a write needs an agent's token (LEASH_TOKEN or LEASH_TOKEN_FILE) or the owner's passphrase.";
  throw new LeashError('unauthorized', 'token-required', message);
}

const maxDelayMs = 8000;
const maxWaiting = 64;
let wrongInARow = 0;
let lastWrongAtMs = 0;
let waiting = 0;
let queue: Promise<unknown> = Promise.resolve();

async function tryPassphrase(keeper: Keeper, passphrase: string): Promise<void> {
  if (keeper.vault.accepts(passphrase)) return;
  // Time alone forgives, since the owner's own right passphrase would otherwise clear a guesser's count.
  wrongInARow = performance.now() - lastWrongAtMs > 60_000 ? 1 : wrongInARow + 1;
  lastWrongAtMs = performance.now();
  note(keeper, 'wrong_passphrase', {});
  await sleep(Math.min(250 * 2 ** (wrongInARow - 1), maxDelayMs));
  throw new LeashError('vault_error', 'wrong-passphrase', 'That is not the passphrase.');
}

/** Guesses go one at a time, and each wrong one holds up the next for longer. */
export async function requirePassphrase(keeper: Keeper, passphrase: unknown): Promise<void> {
  if (typeof passphrase !== 'string') {
    throw new LeashError(
      'tty_required',
      'passphrase-required',
      "This takes the owner's passphrase: run it on a terminal, or give --passphrase-file.",
    );
  }
  if (waiting >= maxWaiting)
    throw new LeashError(
      'vault_error',
      'too-many-guesses',
      'Too many passphrases are being tried. Wait, and find out who is guessing.',
    );
  waiting++;
  const turn = queue.then(() => tryPassphrase(keeper, passphrase));
  queue = turn.catch(() => {});
  await turn.finally(() => waiting--);
}
