import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { hello } from '../../client/agent.ts';
import type { Connection } from '../../client/connection.ts';
import { dataOf, ownerCall } from '../../client/owner.ts';
import { invalid } from '../../money/errors.ts';
import { writeDurably } from '../../money/files.ts';

export interface Pairing {
  agent: string;
  tokenFile: string;
  /** Replace the token of an agent that already has this name. */
  rotate?: boolean;
  askPassphrase(): Promise<string>;
}

async function stillWorks({ home, sandbox }: Connection, { agent, tokenFile }: Pairing): Promise<boolean> {
  if (!existsSync(tokenFile)) return false;
  const greeting = await hello({ home, sandbox, token: readFileSync(tokenFile, 'utf8').trim() });
  return greeting.ok && greeting.data.agent === agent;
}

/** Leaves a working token in the file, and says whether this pairing ended writes without a token. */
export async function pair(connection: Connection, pairing: Pairing): Promise<{ paired: boolean; first: boolean }> {
  const { agent, tokenFile, rotate } = pairing;
  if (!rotate && (await stillWorks(connection, pairing))) return { paired: false, first: false };
  const { agents } = dataOf(await ownerCall(connection, 'agent_list', {}));
  const taken = agents.some(({ name, revoked }) => name === agent && !revoked);
  if (taken && !rotate) {
    const remedy = 'Choose another name with --agent, or cut off its present token with --rotate.';
    throw invalid('agent-exists', `An agent named ${agent} is paired already. ${remedy}`);
  }
  const passphrase = await pairing.askPassphrase();
  const operation = taken ? 'agent_rotate' : 'agent_add';
  const { token, first } = dataOf(await ownerCall(connection, operation, { name: agent }, passphrase));
  const folder = dirname(tokenFile);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Some people keep their whole home folder in git.
  writeDurably(`${folder}/.gitignore`, '*\n');
  writeDurably(tokenFile, `${token}\n`);
  return { paired: true, first };
}
