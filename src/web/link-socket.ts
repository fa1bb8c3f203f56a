import { once } from 'node:events';
import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { homeFiles, socketIsPrivate } from '../catalog/wire.ts';
import { LeashError } from '../money/errors.ts';

// A running console hands a fresh link to whoever can reach this socket, which lies in the keeper's private folder.

const socketOf = (home: string): string => join(dirname(homeFiles(home).socket), 'web.sock');

/** A fresh link to this wallet's running console, or nothing if none runs. */
export async function askForLink(home: string): Promise<string | undefined> {
  if (!socketIsPrivate(homeFiles(home))) return undefined;
  const socket = connect(socketOf(home)).setTimeout(10_000, () => socket.destroy());
  return (await text(socket).catch(() => '')) || undefined;
}

export async function offerLinks(home: string, mintLink: () => string): Promise<Server> {
  const path = socketOf(home);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  if (!socketIsPrivate(homeFiles(home))) {
    throw new LeashError('vault_error', 'folder-not-private', `${dirname(path)} is not yours alone. Remove it.`);
  }
  rmSync(path, { force: true });
  const server = createServer((socket) => socket.on('error', () => socket.destroy()).end(mintLink()));
  await once(server.listen(path), 'listening');
  chmodSync(path, 0o600);
  return server;
}
