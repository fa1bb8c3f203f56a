// Builds the chain, block by block, on anvil: the simulator decides each block's time, base fee and contents.
import { EventEmitter } from 'node:events';
import type { Json } from './check/history.ts';
import { createPool, type Pooled } from './pool.ts';
import { randomFor } from './random.ts';
import type { World } from './world.ts';

export const usualBaseFee = 10n ** 9n;
const hex = (value: number | bigint) => `0x${value.toString(16)}`;

/** A transaction of somebody else's. `signature` is the authorisation of ours that it uses. */
interface Outside {
  to: string;
  data?: string;
  value?: string;
  signature?: string;
}

export type Network = Awaited<ReturnType<typeof startNetwork>>;

export async function startNetwork(world: World) {
  const { history, wallet, chain } = world;
  const { admin } = chain.deployment.contracts;
  const random = randomFor(world.seed, 'blocks');
  const rpc = wallet.proxy.upstream;
  const first = await rpc('eth_getBlockByNumber', 'latest', false);
  const state = { head: Number(first.number), time: Number(first.timestamp), aheadSeconds: 0, baseFee: usualBaseFee };
  const pool = createPool(world, () => state.time);
  const mined = new Map<number, Pooled[]>();
  const outside: Outside[] = [];
  const receipts = new EventEmitter().setMaxListeners(0);

  // Anvil shows half-made blocks to whoever asks meanwhile, so reads wait for a change and a change for reads.
  const reads = new Set<Promise<unknown>>();
  let changing: Promise<unknown> = Promise.resolve();
  function change(work: () => Promise<void>): Promise<unknown> {
    changing = Promise.allSettled([changing, ...reads]).then(work);
    return changing;
  }
  function read<T>(work: () => Promise<T>): Promise<T> {
    const reading = changing.then(work).finally(() => reads.delete(reading));
    reads.add(reading);
    return reading;
  }

  async function mine(): Promise<void> {
    const baseFee = (state.baseFee * BigInt(random.int(95, 105))) / 100n;
    const [ours, theirs] = [pool.ready(baseFee), outside.splice(0)];
    await rpc('anvil_setNextBlockBaseFeePerGas', hex(baseFee));
    const sent = new Map<string, Pooled>();
    const unfunded = new Set<string>();
    for (const transaction of ours) {
      if (unfunded.has(transaction.from)) continue;
      if (await rpc('eth_sendRawTransaction', transaction.raw)) sent.set(transaction.hash, transaction);
      else unfunded.add(transaction.from);
    }
    const uses = new Map<string, string | undefined>();
    for (const { signature, ...call } of theirs)
      uses.set(await rpc('eth_sendTransaction', { ...call, from: admin, gas: hex(500_000) }), signature);
    state.time = Math.max(state.time, Math.floor(Date.now() / 1000) + state.aheadSeconds);
    if (!(await rpc('evm_mine', state.time))) throw new Error('Anvil did not mine.');
    state.head++;
    const landed: Pooled[] = [];
    mined.set(state.head, landed);
    if (sent.size + uses.size === 0) return;

    const found: Json[] = await rpc('eth_getBlockReceipts', hex(state.head));
    if (found.length < sent.size + uses.size) await rpc('anvil_dropAllTransactions');
    for (const receipt of found) {
      const { transactionHash: hash, status } = receipt;
      const inclusion = { block: state.head, ok: status === '0x1', atMs: performance.now() };
      history.inclusions.push({ hash: uses.get(hash) ?? hash, ...inclusion });
      const transaction = sent.get(hash);
      if (!transaction) continue;
      landed.push(transaction);
      pool.remove(transaction);
      pool.nonces.set(transaction.from, transaction.nonce + 1);
      receipts.emit(hash, receipt);
    }
  }

  return {
    state,
    pool,
    receipts,
    outside,
    read,
    firstBlock: state.head + 1,
    mine: () => change(mine),

    /** Replaces the newest blocks. Their transactions come back in the first new block, or are forgotten. */
    reorganise: (depth: number, remembered: boolean) =>
      change(async () => {
        if (!mined.has(state.head - depth)) return;
        await chain.rpc('anvil_rollback', depth);
        for (let left = depth; left > 0; left--, state.head--) {
          for (const transaction of mined.get(state.head)?.toReversed() ?? []) {
            pool.nonces.set(transaction.from, transaction.nonce);
            if (remembered) pool.add(transaction);
          }
        }
        // The same transaction may fare differently on the new branch.
        await world.moody.setReverting(random.chance(0.4));
        for (let left = depth; left > 0; left--) await mine();
      }),
  };
}
