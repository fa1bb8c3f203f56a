import { chmodSync, existsSync, mkdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Connection } from '../../client/connection.ts';
import { invalid } from '../../money/errors.ts';
import { writeDurably } from '../../money/files.ts';
import { quoted } from '../../money/text.ts';
import { type Client, type ClientName, type ConfigFile, clients, type Launch } from './clients.ts';
import { inOwnStyle, unmergeable } from './merge.ts';
import { pair } from './pair.ts';

export interface ConnectOptions {
  client: ClientName;
  /** The path of this program. */
  program: string;
  agent?: string;
  file?: string;
  write?: boolean;
  rotate?: boolean;
  askPassphrase(): Promise<string>;
}

export interface Connected {
  client: string;
  agent: string;
  /** False when the token from an earlier run still works. */
  paired: boolean;
  token_file: string;
  level: 1 | 2;
  protection: string;
  files: { path: string; config: string; written: boolean }[];
  next: string[];
  warnings: string[];
}

/** The sandbox has a name of its own in a client, so that it can sit beside the real wallet. */
export const serverName = ({ sandbox }: Connection): string => (sandbox ? 'leash-sandbox' : 'leash');

/** Whole paths, because a desktop program has no shell's PATH. */
function launchFor(connection: Connection, program: string, tokenFile: string): Launch {
  const { home, sandbox } = connection;
  return {
    name: serverName(connection),
    command: process.execPath,
    args: [program, 'mcp', ...(sandbox ? ['--sandbox'] : [])],
    env: { LEASH_HOME: sandbox ? dirname(home) : home, LEASH_TOKEN_FILE: tokenFile },
  };
}

function onFile<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    throw code ? unmergeable(path, `cannot be read or written (${code})`) : thrown;
  }
}

function merged({ path, merge }: ConfigFile): string {
  return onFile(path, () => inOwnStyle(existsSync(path) ? readFileSync(path, 'utf8') : '', merge));
}

/** Replaces a file whole, through a link to it, and keeps its permissions. */
function replace(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  const mode = statSync(path, { throwIfNoEntry: false })?.mode;
  writeDurably(mode ? realpathSync(path) : path, text);
  chmodSync(path, mode ?? 0o644);
}

export async function connectClient(connection: Connection, options: ConnectOptions): Promise<Connected> {
  const client: Client = clients[options.client];
  const agent = options.agent ?? options.client;
  if (!/^\w[\w-]*$/.test(agent)) {
    throw invalid('bad-name', `An agent's name has letters, digits, - and _, unlike ${quoted(agent)}.`);
  }
  if (connection.url) {
    const remedy = "Run `leash agent add` as the keeper's user, and give the client LEASH_URL and LEASH_TOKEN_FILE.";
    throw invalid('owner-is-local', `LEASH_URL is set, and a keeper pairs agents only on its own socket. ${remedy}`);
  }
  const tokenFile = join(connection.home, 'tokens', `${agent}.token`);
  const launch = launchFor(connection, options.program, tokenFile);
  const files = client.files(launch, options.file && resolve(options.file));
  // A file that cannot take the entry should stop this before an agent is paired.
  if (options.write) files.forEach(merged);
  const { paired, first } = await pair(connection, { ...options, agent, tokenFile });
  if (options.write) for (const file of files) onFile(file.path, () => replace(file.path, merged(file)));
  return {
    client: client.title,
    agent,
    paired,
    token_file: tokenFile,
    level: client.level,
    protection: client.protection,
    files: files.map(({ path, snippet }) => ({ path, config: snippet, written: options.write === true })),
    next: client.next(launch),
    warnings: first ? ['This is the first paired agent: from now on every write needs a token or the passphrase.'] : [],
  };
}
