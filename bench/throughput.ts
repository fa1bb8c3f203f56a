import type { Chain } from '../test/support/chain.ts';
import { startWallet } from '../test/support/wallet.ts';
import { memoryMb, printTable, target, timeOf } from './measure.ts';
import { peersOf } from './peers.ts';

const [payments, clients] = [1000, 20];

export async function benchThroughput(chain: Chain) {
  const wallet = await startWallet(chain, { direct: true });
  try {
    const client = async (_: unknown, index: number) => {
      for (let n = index; n < payments; n += clients)
        await wallet.write('send', { to: '@alice', amount: '1', token: 'USDC', allow_repeat: true });
    };
    const tookMs = await timeOf(() => Promise.all(Array.from({ length: clients }, client)));
    const landed = Number(await chain.balanceOf(wallet.alice, 'USDC')) / 1e6;
    const rate = Math.round((payments * 1000) / tookMs);
    const megabytes = memoryMb(wallet.started.pid).toFixed(0);
    target(
      '1,000 payments, 20 clients, 0 ms',
      'all land, 200 a second, each synced',
      `${landed} landed, ${rate} a second, ${megabytes} MB`,
      landed === payments && rate >= 200,
    );

    const peers = await peersOf(chain, chain.url, wallet.home);
    const landedOf = async (pay: (index: number) => Promise<unknown>) => {
      const before = await chain.balanceOf(peers.to, 'USDC');
      await Promise.allSettled(Array.from({ length: clients }, (_, index) => pay(index)));
      return `${((await chain.balanceOf(peers.to, 'USDC')) - before) / 1_000_000n} of ${clients}`;
    };
    printTable(
      'Payments from one key at once',
      ['', 'Landed'],
      [
        ['Leash', `${landed} of ${payments}`],
        ['cast send', await landedOf(() => peers.cast('--timeout', '5'))],
        ['viem', await landedOf((index) => peers.viem(1_000_000n + BigInt(index)))],
      ],
    );
  } finally {
    await wallet.stop();
  }
}
