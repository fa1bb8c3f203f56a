// The official MCP clients: `modern` speaks revision 2026-07-28, `legacy` is the SDK's first generation.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as LegacyClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as LegacyStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as LegacyHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';

export const generations = ['modern', 'legacy'] as const;
type Generation = (typeof generations)[number];

const program = join(import.meta.dirname, '../../dist/leash.cjs');
const info = { name: 'test', version: '1' };

async function connected(generation: Generation, transport, options) {
  const client =
    generation === 'modern'
      ? new Client(info, { versionNegotiation: { mode: { pin: '2026-07-28' } }, ...options })
      : new LegacyClient(info, options);
  await client.connect(transport);
  // A client checks results against the output schemas of the last list that it saw.
  await client.listTools();
  return Object.assign(client, {
    /** The envelope that a tool answers with. */
    use: async (name: string, input = {}) => (await client.callTool({ name, arguments: input })).structuredContent,
  });
}

export function mcpOnStdio(generation: Generation, env, { launch = {}, ...options } = {}) {
  const Transport = generation === 'modern' ? StdioClientTransport : LegacyStdio;
  return connected(
    generation,
    new Transport({ command: process.execPath, args: [program, 'mcp'], env, ...launch }),
    options,
  );
}

export function mcpOnHttp(generation: Generation, url: string, token: string, options = {}) {
  const Transport = generation === 'modern' ? StreamableHTTPClientTransport : LegacyHttp;
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return connected(generation, new Transport(new URL(url), { requestInit }), options);
}

/** `leash mcp --http` on a free port. */
export async function startMcpServer(env, ...args: string[]) {
  const server = spawn(process.execPath, [program, 'mcp', '--http', '0', '--json', ...args], { env });
  const reply = JSON.parse((await once(server.stdout, 'data'))[0]);
  return { reply, url: reply.data?.url as string, stop: () => void server.kill() };
}

export const namesOf = async (client) => (await client.listTools()).tools.map(({ name }) => name);

/** Once this returns the client is listening; `announced` settles at the next change of the tool list. */
export async function onToolsChanged(client) {
  const isModern = client instanceof Client;
  const method = isModern ? 'notifications/tools/list_changed' : ToolListChangedNotificationSchema;
  const announced = new Promise((resolve) => client.setNotificationHandler(method, resolve));
  if (isModern) await client.listen({ toolsListChanged: true });
  return { announced };
}
