import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { LeashError } from '../money/errors.ts';

/** Which keeper to call, and as whom. */
export interface Connection {
  home: string;
  /** A keeper somewhere else; otherwise the socket in `home`. */
  url?: string;
  token?: string;
  /** Whether `home` is the sandbox's, which changes the advice for a locked wallet. */
  sandbox?: boolean;
}

/** The folder that holds the wallet, and the sandbox inside it. */
export function baseHome(env: NodeJS.ProcessEnv = process.env): string {
  const folder = env.LEASH_HOME || '~/.leash';
  // MCP hosts and service files pass `~` on unexpanded.
  return resolve(folder.replace(/^~(?=\/|$)/, homedir));
}

export const sandboxHome = (env: NodeJS.ProcessEnv = process.env): string => join(baseHome(env), 'sandbox');

function readToken(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    throw new LeashError('unauthorized', 'token-file-unreadable', `LEASH_TOKEN_FILE (${path}) cannot be read.`);
  }
}

export function connectionFromEnv(options: { sandbox?: boolean } = {}, env = process.env): Connection {
  const sandbox = options.sandbox || env.LEASH_SANDBOX === '1' || env.LEASH_SANDBOX === 'true';
  const token = (env.LEASH_TOKEN || (env.LEASH_TOKEN_FILE && readToken(env.LEASH_TOKEN_FILE)))?.trim();
  if (token === '' && env.LEASH_TOKEN_FILE) {
    throw new LeashError('unauthorized', 'token-file-empty', `LEASH_TOKEN_FILE (${env.LEASH_TOKEN_FILE}) is empty.`);
  }
  // Asking for the sandbox must never reach a real keeper, whatever LEASH_URL says.
  const url = sandbox ? undefined : env.LEASH_URL || undefined;
  return { home: sandbox ? sandboxHome(env) : baseHome(env), url, token: token || undefined, sandbox };
}
