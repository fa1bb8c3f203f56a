import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { type Chain, startChain } from './chain.ts';
import { startWallet, type Wallet, type WalletOptions } from './wallet.ts';

type Options = WalletOptions | ((chain: Chain) => Promise<WalletOptions>);

/** A test with a chain and a wallet of its own. Most of its time is waiting for blocks, so several run at once. */
export function scenario(name: string, options: Options, run: (wallet: Wallet, chain: Chain) => Promise<void>) {
  test.concurrent(name, async () => {
    const chain = await startChain();
    let wallet: Wallet | undefined;
    try {
      wallet = await startWallet(chain, typeof options === 'function' ? await options(chain) : options);
      await run(wallet, chain);
      expect(existsSync(wallet.files.log) ? readFileSync(wallet.files.log, 'utf8') : '').toBe('');
    } finally {
      await wallet?.stop();
      await chain.stop();
    }
  });
}

/** The input of a USDC payment to Alice. */
export const usdc = (amount: number | string, more = {}) => ({
  to: '@alice',
  amount: String(amount),
  token: 'USDC',
  ...more,
});

/** Mines until a request is settled, for a chain whose mining is paused or whose `safe` block is far. */
export async function mineUntilSettled(wallet: Wallet, chain: Chain, id: string) {
  await chain.mine(3);
  return wallet.settled(id);
}

export async function budgetOf(wallet: Wallet, asset: string, token?: string) {
  const { data } = await wallet.call('policy_show', {}, token);
  return data.budgets.findLast((budget: { asset: string }) => budget.asset === asset);
}
