import { join } from 'node:path';
import { builtinAgent } from '../catalog/wire.ts';
import type { Connection } from '../client/connection.ts';
import { dataOf, ownerCall } from '../client/owner.ts';
import { LeashError } from '../money/errors.ts';
import { readIfThere, writePrivately } from './stored.ts';

const tokenFile = (home: string): string => join(home, 'chat', 'token');

export const wasPaired = ({ home }: Connection): boolean => readIfThere(tokenFile(home)) !== undefined;

export function notPaired(): LeashError {
  const message = "The wallet's own agent is not paired. Run `leash` in a terminal to pair it.";
  return new LeashError('unauthorized', 'not-paired', message, { suggested_command: 'leash' });
}

/** Pairs the wallet's own agent, replacing any earlier token of its. */
export async function pairAgent(wallet: Connection, passphrase: string): Promise<void> {
  const { token } = dataOf(await ownerCall(wallet, 'agent_add', { name: builtinAgent, builtin: true }, passphrase));
  writePrivately(tokenFile(wallet.home), `${token}\n`);
}

/** The agent's own connection: the local socket and its own token, whatever the environment names. */
export function agentConnection({ home, sandbox }: Connection): Connection {
  const token = readIfThere(tokenFile(home))?.trim();
  if (!token) throw notPaired();
  return { home, sandbox, token };
}
