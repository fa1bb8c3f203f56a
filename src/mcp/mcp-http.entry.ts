import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { isLoopback } from '../catalog/wire.ts';
import type { Connection } from '../client/connection.ts';
import { invalid } from '../money/errors.ts';
import { mcpEndpoint } from './endpoint.ts';

export interface HttpOptions {
  host: string;
  port: number;
  /** The paths of a certificate and its key. */
  tls?: { cert: string; key: string };
  /** Names that a tunnel or a proxy puts in `Host`, besides loopback's. */
  allowedHosts: string[];
}

const maxConnections = 512;
const timeouts = { headersTimeout: 10_000, requestTimeout: 20_000, connectionsCheckingInterval: 5000 };

/** Serves MCP over Streamable HTTP and returns its URL. Each caller brings a token; the server holds none. */
export async function serveOnHttp(keeper: Connection, { host, port, tls, allowedHosts }: HttpOptions): Promise<string> {
  if (!tls && !isLoopback(host)) {
    const remedy = 'Give --tls-cert and --tls-key, or stay on loopback behind a tunnel.';
    throw invalid('plain-http-off-loopback', `Plain HTTP off loopback would show tokens to the network. ${remedy}`);
  }
  const name = host.includes(':') ? `[${host}]` : host;
  const listener = getRequestListener(mcpEndpoint(keeper, { names: [name, ...allowedHosts], secure: Boolean(tls) }));
  try {
    const server = tls
      ? createSecureServer({ ...timeouts, cert: readFileSync(tls.cert), key: readFileSync(tls.key) }, listener)
      : createServer(timeouts, listener);
    server.maxConnections = maxConnections;
    await once(server.listen(port, host), 'listening');
    return `${tls ? 'https' : 'http'}://${name}:${(server.address() as AddressInfo).port}/mcp`;
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    const remedy = code === 'EADDRINUSE' ? 'Choose another port.' : 'Check the address, the certificate and its key.';
    throw invalid('cannot-listen', `Cannot serve on ${name}:${port} (${code}). ${remedy}`);
  }
}
