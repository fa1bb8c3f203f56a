import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname } from 'node:path';
import { isLoopback, type KeeperStart, socketIsPrivate } from '../../catalog/wire.ts';
import { invalid, LeashError } from '../../money/errors.ts';
import type { Keeper } from '../keeper.ts';
import { listenerFor } from './requests.ts';

type Listen = NonNullable<KeeperStart['listen']>;

/** A caller that trickles its request is cut off. */
const patience = { headersTimeout: 10_000, requestTimeout: 20_000, connectionsCheckingInterval: 5000 };

export async function listenOnSocket(keeper: Keeper): Promise<Server> {
  const { socket } = keeper.files;
  mkdirSync(dirname(socket), { recursive: true, mode: 0o700 });
  if (!socketIsPrivate(keeper.files)) {
    throw new LeashError(
      'vault_error',
      'socket-not-private',
      `${dirname(socket)} belongs to someone else or is open to others. Remove it.`,
    );
  }
  // We hold the lock, so a socket that is there was left by a crash.
  rmSync(socket, { force: true });
  const server = createServer(patience, listenerFor(keeper, true)).listen({ path: socket, backlog: 4096 });
  await once(server, 'listening');
  chmodSync(socket, 0o600);
  return server;
}

export function refusePlainOffLoopback({ host, tls }: Listen): void {
  if (tls || isLoopback(host)) return;
  const advice = 'Give --tls-cert and --tls-key, or listen on 127.0.0.1 behind a tunnel.';
  throw invalid('plain-http-off-loopback', `Tokens would cross the network in the clear on ${host}. ${advice}`);
}

/** Serves agents, and never the owner, over TCP. Returns the address that they should use. */
export async function listenForAgents(keeper: Keeper, { host, port, tls }: Listen): Promise<string> {
  try {
    const listener = listenerFor(keeper, false);
    const keys = tls && { cert: readFileSync(tls.cert), key: readFileSync(tls.key), handshakeTimeout: 10_000 };
    const server = keys
      ? process.getBuiltinModule('node:https').createServer({ ...patience, ...keys }, listener)
      : createServer(patience, listener);
    server.maxConnections = 2048;
    await once(server.listen(port, host.replace(/^\[|\]$/g, '')), 'listening');
    const { address, port: bound } = server.address() as AddressInfo;
    return `${tls ? 'https' : 'http'}://${address.includes(':') ? `[${address}]` : address}:${bound}`;
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    throw invalid(
      'cannot-listen',
      `The keeper cannot listen on ${host}:${port} (${code}). Check the address${tls ? ', the certificate and its key' : ''}.`,
    );
  }
}
