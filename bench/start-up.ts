import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { distDir } from '../test/support/chain.ts';
import { newAddress, type Wallet } from '../test/support/wallet.ts';
import { interfacesOf } from './interfaces.ts';
import { expectOk, memoryMb, ms, race, run, target } from './measure.ts';

/** Spoken by hand, so that the time is the server's and not a client library's. */
async function mcpToolList(wallet: Wallet) {
  const server = spawn(process.execPath, [join(distDir, 'leash.cjs'), 'mcp'], { env: wallet.env });
  const lines = createInterface({ input: server.stdout });
  const say = (message: object) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  say({
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'bench', version: '1' } },
  });
  await once(lines, 'line');
  say({ method: 'notifications/initialized' });
  say({ id: 2, method: 'tools/list' });
  const [list] = await once(lines, 'line');
  if (!(JSON.parse(list).result.tools.length > 0)) throw new Error(list);
  return { server, bytes: list.length };
}

export async function benchStartUp(wallet: Wallet) {
  const times = await race(31, {
    node: () => run(process.execPath, ['-e', '0']),
    cli: async () => expectOk((await wallet.cli(['policy', 'show', '--json'])).json),
    text: () => wallet.cli(['policy', 'show']),
    mcp: async () => (await mcpToolList(wallet)).server.kill(),
  });
  const against = (time: number) => `${ms(time)} ms against ${ms(times.node)}: ${(time / times.node).toFixed(1)} ×`;
  const slower = Math.max(times.cli, times.text);
  target('A CLI call with no RPC', 'at most 2 × `node -e 0`', against(slower), slower <= 2 * times.node);
  target('MCP, spawn to tool list', 'at most 4 × `node -e 0`', against(times.mcp), times.mcp <= 4 * times.node);
  const { server, bytes } = await mcpToolList(wallet);
  const megabytes = memoryMb(server.pid as number);
  server.kill();
  target(
    'MCP server',
    'under 80 MB, a list under 16 KB',
    `${megabytes.toFixed(0)} MB, ${(bytes / 1000).toFixed(1)} KB`,
    megabytes < 80 && bytes < 16_000,
  );

  const { use, close } = await interfacesOf(wallet);
  wallet.proxy.reset();
  const { refusal } = await race(101, {
    async refusal() {
      const to = newAddress();
      const reply = await use.MCP('send', { to, amount: '1', token: 'USDC', broadcast: true, request_id: to });
      if (reply.error !== 'policy_block') throw new Error(JSON.stringify(reply));
    },
  });
  await close();
  const trips = wallet.proxy.roundTrips();
  target(
    'Refusal by policy, through MCP',
    'no trip, under 5 ms',
    `${trips} trips, ${ms(refusal)} ms`,
    trips === 0 && refusal < 5,
  );
}
