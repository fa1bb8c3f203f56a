// Writes the sandbox's chain into dist/. Compiling and deploying happen only when an input has changed.
import { readdirSync, writeFileSync } from 'node:fs';
import { cached, readText } from '../chain/cache.mjs';

const inputs = ['contracts/Sandbox.sol', ...readdirSync('scripts/chain').map((name) => `scripts/chain/${name}`)];
const { deployment, state } = await cached('chain', inputs.map(readText), async () =>
  (await import('../chain/dump.mjs')).buildChain(),
);

writeFileSync('dist/sandbox-state.json.gz', Buffer.from(state, 'base64'));
writeFileSync('dist/sandbox-chain.json', `${JSON.stringify(deployment, null, 2)}\n`);
writeFileSync('dist/sandbox-NOTICE.txt', readText('scripts/chain/NOTICE.txt'));
