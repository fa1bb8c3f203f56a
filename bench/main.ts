// `npm run bench -- [SECTION…] [--entries N]` prints the tables of docs/benchmarks.md.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { type Chain, startChain } from '../test/support/chain.ts';
import { limits, startWallet, type Wallet } from '../test/support/wallet.ts';
import { benchIdle, benchLongLedger, fillLedger, reportMemory } from './long-ledger.ts';
import { printTargets } from './measure.ts';
import { benchOperations } from './operations.ts';
import { benchSend } from './peers.ts';
import { benchSize } from './size.ts';
import { benchStartUp } from './start-up.ts';
import { benchThroughput } from './throughput.ts';

const { values, positionals } = parseArgs({
  options: { entries: { type: 'string', default: '1000000' } },
  allowPositionals: true,
});

/** Real limits, high enough never to refuse, so that every check runs. */
const roomy = limits(1000, 1e6, 1e9);
const rules = {
  assets: { ETH: roomy, USDC: roomy, WETH: roomy, WBTC: roomy },
  fees: limits(1, 1000),
  contracts: ['uniswap-v3', 'aave-v3', 'aave-faucet'],
};

const wallets: Wallet[] = [];
async function newWallet(chain: Chain) {
  wallets.push(await startWallet(chain, { rules }));
  return wallets.at(-1) as Wallet;
}

const sections: Record<string, (chain: Chain) => Promise<void>> = {
  send: async (chain) => benchSend(await newWallet(chain), chain),
  start: async (chain) => benchStartUp(await newWallet(chain)),
  throughput: benchThroughput,
  size: benchSize,
  idle: async (chain) => benchIdle(await newWallet(chain), chain),
  async ledger(chain) {
    const [empty, long] = [await newWallet(chain), await newWallet(chain)];
    await fillLedger(long, Number(values.entries));
    await empty.restart();
    await benchLongLedger(empty, long);
    await benchOperations(empty, long, chain);
    reportMemory(long);
  },
};

const chosen = positionals.length > 0 ? positionals : Object.keys(sections);
const unknown = chosen.find((name) => !sections[name]);
if (unknown) throw new Error(`There is no section ${unknown}. There are: ${Object.keys(sections).join(', ')}.`);

console.log(`Node ${process.version}, ${process.platform}, ${cpus().length} × ${cpus()[0].model}`);
for (const name of chosen) {
  const chain = await startChain();
  try {
    await sections[name](chain);
  } finally {
    await Promise.all(wallets.splice(0).map((wallet) => wallet.stop()));
    await chain.stop();
  }
}
printTargets();
