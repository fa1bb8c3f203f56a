// Fails when a folder of src/ imports one that it should not know. docs/architecture.md gives the reasons.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const agentSide = ['client', 'catalog', 'money'];
const stores = ['policy', 'ledger', 'vault', 'chain'];
const mayImport = {
  money: [],
  catalog: ['money'],
  client: ['catalog', 'money'],
  chain: ['money'],
  policy: ['chain', 'money'],
  vault: ['chain', 'money'],
  ledger: ['chain', 'money'],
  protocols: ['chain', 'catalog', 'money'],
  keeper: ['protocols', ...stores, 'catalog', 'money'],
  setup: [...agentSide, ...stores],
  sandbox: ['setup', ...agentSide, ...stores],
  library: agentSide,
  mcp: agentSide,
  chat: agentSide,
  web: ['chat', ...agentSide],
  cli: ['setup', 'sandbox', 'mcp', 'chat', 'web', ...agentSide],
};

const faults = [];
for (const file of readdirSync('src', { recursive: true })) {
  if (!file.endsWith('.ts') || /\.(test|d)\.ts$/.test(file)) continue;
  const [from] = file.split('/');
  for (const [, path] of readFileSync(join('src', file), 'utf8').matchAll(/(?:from|import)\s*\(?'(\.[^']+)'/g)) {
    const [to] = join(dirname(file), path).split('/');
    if (to !== from && !mayImport[from]?.includes(to)) faults.push(`src/${file}: ${from} may not import ${to}`);
  }
}
console.log(faults.join('\n') || 'Imports point one way.');
process.exitCode = faults.length > 0 ? 1 : 0;
