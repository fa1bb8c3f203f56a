import { Server } from '@modelcontextprotocol/server';
import type { OperationName } from '../catalog/operations.ts';
import { agentRules } from '../catalog/skill.ts';
import { callTool, describeTool, type FindKeeper } from './tools.ts';

/** Several times the largest input that any operation takes. */
export const maxMessageBytes = 256 * 1024;

const instructions = [
  "Leash is a wallet that holds real money, under its owner's limits. A tool that moves money only previews until you pass broadcast: true and a request_id.",
  ...agentRules,
].join('\n');

/** The low-level server, because the usual one checks arguments itself and would answer in its own words. */
export function walletServer(options: {
  findKeeper: FindKeeper;
  offer(): Promise<OperationName[]>;
  announcesChanges: boolean;
}): Server {
  const server = new Server(
    { name: 'leash', title: 'Leash wallet', version: LEASH_VERSION },
    { capabilities: { tools: { listChanged: options.announcesChanges } }, instructions },
  );
  server.setRequestHandler('tools/list', async () => ({ tools: (await options.offer()).map(describeTool) }));
  server.setRequestHandler('tools/call', ({ params }) => callTool(options.findKeeper, params.name, params.arguments));
  return server;
}
