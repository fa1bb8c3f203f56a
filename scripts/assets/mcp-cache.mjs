// Runs the MCP server once, so that it leaves the code cache that src/mcp/launch.ts starts it from.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';

// V8 matches a cache to its source by length alone, so one from an earlier build must go.
rmSync('dist/mcp-stdio.cjs.cache', { force: true });

const clientInfo = { name: 'build', version: '0' };
const requests = [
  { method: 'initialize', params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo } },
  { method: 'tools/list' },
  { method: 'tools/call', params: { name: 'balance' } },
];
const server = spawn(process.execPath, ['dist/leash.cjs', 'mcp'], {
  env: { LEASH_HOME: 'dist/no-wallet' },
  stdio: ['pipe', 'pipe', 'inherit'],
  timeout: 60_000,
});
for (const [id, request] of requests.entries()) {
  server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...request })}\n`);
}
let output = '';
server.stdout.on('data', (chunk) => {
  output += chunk;
  if (output.split('\n').length > requests.length) server.stdin.end();
});
const [code] = await once(server, 'exit');
if (code !== 0) throw new Error('The MCP server that was just built does not run.');
