// The sandbox's chain, for tests. Build first: it starts from the dump in dist/.
import { join } from 'node:path';
import { startAnvil } from '../../src/sandbox/anvil.ts';
import {
  type AnvilTransaction,
  abiWord,
  anvilRpc,
  fundAddress,
  sendAs,
  submitAs,
} from '../../src/sandbox/anvil-rpc.ts';
import { type Deployment, readDeployment } from '../../src/sandbox/deployment.ts';

export const distDir = join(import.meta.dirname, '../../dist');

export type Chain = Awaited<ReturnType<typeof startChain>>;
type TokenSymbol = keyof Deployment['tokens'];

const BALANCE_OF = '0x70a08231';
const ALWAYS_FRESH = -1n;

/** Apart from the wallet's own parser, so that a fault there cannot hide in both sides of a test. */
function minorUnits(amount: string | number, decimals: number): bigint {
  const [whole, fraction = ''] = String(amount).split('.');
  if (fraction.length > decimals) throw new Error(`${amount} has more than ${decimals} decimals`);
  return BigInt(whole + fraction.padEnd(decimals, '0'));
}

/** A transaction is mined at once, and an idle block comes every `blockTime` seconds (0: never). */
export async function startChain({ blockTime = 1 } = {}) {
  const deployment = readDeployment(distDir);
  const { url, pid, stop } = await startAnvil({ distDir, blockTime });
  // biome-ignore lint/suspicious/noExplicitAny: tests read whatever the node answers
  const rpc = <Result = any>(method: string, ...params: unknown[]) => anvilRpc<Result>(url, method, ...params);
  const mine = (blocks = 1) => rpc<void>('anvil_mine', BigInt(blocks));
  const token = (symbol: string) => deployment.tokens[symbol as TokenSymbol];
  let isPaused = false;
  let ticker: NodeJS.Timeout | undefined;
  let lastTick: Promise<void> | undefined;
  const tick = () => {
    lastTick = mine().catch(() => {});
  };

  return {
    url,
    pid,
    deployment,
    rpc,
    mine,

    /** In minor units, of ETH, a sandbox token or the token at an address. */
    async balanceOf(address: string, asset = 'ETH'): Promise<bigint> {
      if (asset === 'ETH') return BigInt(await rpc('eth_getBalance', address, 'latest'));
      const call = { to: token(asset)?.address ?? asset, data: BALANCE_OF + abiWord(address) };
      return BigInt(await rpc('eth_call', call, 'latest'));
    },

    nonceOf: async (address: string, tag = 'latest') => Number(await rpc('eth_getTransactionCount', address, tag)),

    /** Adds whole units, as in `{ ETH: '100', USDC: '0.5' }`. */
    async fund(address: string, amounts: Partial<Record<'ETH' | TokenSymbol, string>>): Promise<void> {
      if (isPaused) throw new Error('Funding takes a block: fund before pausing');
      const minor = Object.entries(amounts).map(([symbol, amount]) => {
        if (symbol !== 'ETH' && !token(symbol)) throw new Error(`The sandbox has no ${symbol}`);
        return [symbol, minorUnits(amount, token(symbol)?.decimals ?? 18)];
      });
      await fundAddress(url, deployment, address, Object.fromEntries(minor));
    },

    /** `from` pays the gas. Gives the receipt and throws on a revert; while mining is paused, only the hash. */
    sendAs: async (from: string, transaction: AnvilTransaction) =>
      isPaused ? { transactionHash: await submitAs(url, from, transaction) } : sendAs(url, from, transaction),

    async pauseMining(): Promise<void> {
      isPaused = true;
      clearInterval(ticker);
      await Promise.all([lastTick, rpc('evm_setIntervalMining', 0)]);
    },

    /** Also mines what is waiting. Anvil has no call that restores mixed mining, so idle blocks now come from here. */
    async resumeMining(): Promise<void> {
      await rpc('evm_setAutomine', true);
      await mine();
      isPaused = false;
      clearInterval(ticker);
      if (blockTime > 0) ticker = setInterval(tick, blockTime * 1000).unref();
    },

    /** Moves a feed, and with it Aave's price but not Uniswap's. `updatedAt` (Unix seconds) pins its age. */
    async setPrice(symbol: 'ETH' | TokenSymbol, dollars: number | string, { updatedAt }: { updatedAt?: number } = {}) {
      const feed = deployment.feeds[symbol === 'WETH' ? 'ETH' : symbol];
      await rpc('anvil_setStorageAt', feed, 0n, `0x${abiWord(minorUnits(dollars, 8))}`);
      await rpc('anvil_setStorageAt', feed, 1n, `0x${abiWord(BigInt(updatedAt ?? ALWAYS_FRESH))}`);
      if (!isPaused) await mine();
    },

    /** Moves the chain's clock ahead and mines a block, also while paused. */
    async warp(seconds: number): Promise<void> {
      await rpc('evm_increaseTime', seconds);
      await mine();
    },

    /** Replaces the newest blocks with empty ones and forgets their transactions. Pause first, to know which. */
    reorg: (depth: number) => rpc<void>('anvil_reorg', depth, []),

    async stop(): Promise<void> {
      clearInterval(ticker);
      await stop();
    },
  };
}
