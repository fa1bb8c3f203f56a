import { existsSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import type { RequestOptions } from 'node:https';
import { type Envelope, failed } from '../catalog/envelope.ts';
import { type Call, homeFiles, isLoopback, socketIsPrivate } from '../catalog/wire.ts';
import { invalid, LeashError } from '../money/errors.ts';
import type { Connection } from './connection.ts';

/** Longer than any wait that the keeper accepts. */
const replyTimeoutMs = 15 * 60_000;

function unreachable({ home, url, sandbox }: Connection): LeashError {
  const refusal = (reason: string, sentence: string, command: string): LeashError =>
    new LeashError('vault_error', reason, `${sentence} \`${command}\`.`, { suggested_command: command });
  if (url) {
    const sentence =
      'No trusted keeper answers at LEASH_URL. Check the address and its certificate, or have the owner run';
    return refusal('keeper-unreachable', sentence, 'leash unlock --listen ADDR');
  }
  if (sandbox) return refusal('wallet-locked', 'The sandbox is not running. Start it with', 'leash sandbox up');
  return existsSync(homeFiles(home).vault)
    ? refusal('wallet-locked', 'The wallet is locked. The owner unlocks it with', 'leash unlock')
    : refusal('no-wallet', `There is no wallet in ${home}. The owner makes one with`, 'leash init');
}

function addressOf(connection: Connection, operation: string): RequestOptions {
  const path = `/v1/${encodeURIComponent(operation)}`;
  if (!connection.url) {
    const files = homeFiles(connection.home);
    if (!socketIsPrivate(files)) throw unreachable(connection);
    // Without a server name Node works one out, which costs a new process 4 ms.
    return { socketPath: files.socket, path, servername: '' };
  }
  const url = URL.canParse(connection.url) ? new URL(connection.url) : undefined;
  if (url?.protocol !== 'https:' && !(url?.protocol === 'http:' && isLoopback(url.hostname))) {
    throw invalid('insecure-url', 'LEASH_URL must be https://…, or http://… on loopback (the end of a tunnel).');
  }
  const host = url.hostname.replace(/^\[|\]$/g, '');
  return { protocol: url.protocol, host, port: url.port, path: url.pathname.replace(/\/$/, '') + path };
}

function exchange(connection: Connection, operation: string, call: Call, signal?: AbortSignal): Promise<Envelope> {
  const address = addressOf(connection, operation);
  const secure = address.protocol === 'https:';
  const request = secure ? process.getBuiltinModule('node:https').request : httpRequest;
  const headers: Record<string, string> = { 'content-type': 'application/json' };
  if (connection.token) {
    if (!/^[\w-]{1,256}$/.test(connection.token)) {
      throw new LeashError('unauthorized', 'bad-token', 'That is not a token that `leash agent add` printed.');
    }
    headers.authorization = `Bearer ${connection.token}`;
  }
  return new Promise((resolve, reject) => {
    let connected = false;
    const lose = (): void => {
      const advice = 'The keeper went away before it answered. Repeat the same request, with the same request id.';
      reject(connected ? new LeashError('outcome_unknown', 'keeper-went-away', advice) : unreachable(connection));
    };
    // A connection of its own for each call: a reused one that the keeper had closed would look like a lost reply.
    const options = { ...address, method: 'POST', headers, agent: false, timeout: replyTimeoutMs, signal };
    const outgoing = request(options, (response) => {
      let text = '';
      response.setEncoding('utf8');
      response.on('data', (chunk: string) => {
        text += chunk;
      });
      response.on('error', lose);
      response.on('end', () => {
        try {
          const envelope: Envelope = JSON.parse(text);
          if (typeof envelope.ok === 'boolean') return resolve(envelope);
        } catch {
          // A proxy's error page says nothing of what the keeper did.
        }
        lose();
      });
    });
    outgoing.on('socket', (socket) =>
      socket.once(secure ? 'secureConnect' : 'connect', () => {
        connected = true;
      }),
    );
    outgoing.on('timeout', () => outgoing.destroy());
    outgoing.on('error', lose);
    outgoing.end(JSON.stringify(call));
  });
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
