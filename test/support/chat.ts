import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { writePrivately } from '../../src/chat/stored.ts';
import { type Chain, distDir } from './chain.ts';
import { startModel } from './model.ts';
import { openTerminal } from './terminal.ts';
import { startWallet, type WalletOptions } from './wallet.ts';

export const program = [process.execPath, join(distDir, 'leash.cjs')];

export type ChatWallet = Awaited<ReturnType<typeof startChatWallet>>;

/** A wallet whose own agent is paired, and thinks with a scripted model. */
export async function startChatWallet(chain: Chain, options: WalletOptions = {}) {
  const token = 'token-marker-of-the-agent';
  const tokenHash = createHash('sha256').update(token).digest('hex');
  const vault = ({ agents }) => agents.push({ name: 'leash', tokenHash, builtin: true, pairedAtMs: 0 });
  const [wallet, model] = await Promise.all([startWallet(chain, { ...options, vault }), startModel()]);
  writePrivately(join(wallet.home, 'chat', 'token'), token);
  await model.install(wallet.home);
  return Object.assign(wallet, {
    token,
    model,
    /** The chat on a pseudo-terminal, after a line with its process id. */
    terminal: () =>
      openTerminal(['sh', '-c', 'echo pid $$; exec "$@"', 'sh', ...program], { env: wallet.env, columns: 120 }),
    /** The CLI as a process that a test can kill. */
    spawn: (...args: string[]) => spawn(program[0], [program[1], ...args], { env: wallet.env, stdio: 'ignore' }),
    /** Whole USDC that an address has on the chain. */
    usdcOf: async (address: string) => Number(await chain.balanceOf(address, 'USDC')) / 1e6,
    waiting: async () => (await wallet.owner('requests_list')).data.requests,
    close: () => Promise.all([wallet.stop(), model.close()]),
  });
}

/** Holds the keeper's next simulation back, so that a test can act while a payment is half way in. */
export function holdSimulation(wallet) {
  let release: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const reached = new Promise<void>((resolve) => {
    const hold = async (_exchange, next) => {
      resolve();
      await released;
      return next();
    };
    wallet.proxy.onExchange(hold, { methods: ['eth_simulateV1', 'eth_estimateGas'], times: 1 });
  });
  return { reached, release: () => release() };
}

export const forEver = new Promise(() => {});
