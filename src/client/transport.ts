import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Envelope, failed } from '../catalog/envelope.ts';
import { type Call, homeFiles, isLoopback, socketIsPrivate } from '../catalog/wire.ts';
import { invalid, LeashError } from '../money/errors.ts';
import type { Connection } from './connection.ts';
import { type Message, overNetwork, overSocket } from './http.ts';

function unreachable({ home, url, sandbox }: Connection): LeashError {
  const refusal = (reason: string, sentence: string, command: string): LeashError =>
    new LeashError('vault_error', reason, `${sentence} \`${command}\`.`, { suggested_command: command });
  if (url) {
    const sentence =
      'No trusted keeper answers at LEASH_URL. Check the address and its certificate, or have the owner run';
    return refusal('keeper-unreachable', sentence, 'leash unlock --listen ADDR');
  }
  if (sandbox) return refusal('wallet-locked', 'The sandbox is not running. Start it with', 'leash sandbox up');
  if (existsSync(homeFiles(home).vault)) {
    return refusal('wallet-locked', 'The wallet is locked. The owner unlocks it with', 'leash unlock');
  }
  const onlySandbox = existsSync(homeFiles(join(home, 'sandbox')).vault);
  const rest = onlySandbox
    ? ', only the sandbox, whose play money takes --sandbox. The owner makes a real'
    : '. The owner makes';
  return refusal('no-wallet', `There is no wallet in ${home}${rest} one with`, 'leash init');
}

function parsedUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.hostname))) return url;
  throw invalid('insecure-url', 'LEASH_URL must be https://…, or http://… on loopback (the end of a tunnel).');
}

function send(connection: Connection, message: Message): Promise<string | undefined> | undefined {
  if (connection.url) return overNetwork(parsedUrl(connection.url), message);
  const files = homeFiles(connection.home);
  return socketIsPrivate(files) ? overSocket(files.socket, message) : undefined;
}

async function exchange(connection: Connection, operation: string, call: Call, signal?: AbortSignal) {
  const headers: Record<string, string> = { 'content-type': 'application/json' };
  if (connection.token) {
    if (!/^[\w-]{1,256}$/.test(connection.token)) {
      throw new LeashError('unauthorized', 'bad-token', 'That is not a token that `leash agent add` printed.');
    }
    headers.authorization = `Bearer ${connection.token}`;
  }
  const path = `/v1/${encodeURIComponent(operation)}`;
  const text = await send(connection, { path, headers, body: JSON.stringify(call), signal });
  if (text === undefined) throw unreachable(connection);
  try {
    const envelope: Envelope = JSON.parse(text);
    if (typeof envelope.ok === 'boolean') return envelope;
  } catch {
    // A reply cut short, or a proxy's error page, says nothing of what the keeper did.
  }
  const advice = 'The keeper went away before it answered. Repeat the same request, with the same request id.';
  throw new LeashError('outcome_unknown', 'keeper-went-away', advice);
}

/** Calls the keeper. Never throws: a keeper that is absent or goes away is an envelope like any other. */
export async function post(
  connection: Connection,
  operation: string,
  call: Call,
  signal?: AbortSignal,
): Promise<Envelope> {
  try {
    return await exchange(connection, operation, call, signal);
  } catch (thrown) {
    return failed(operation, thrown);
  }
}
