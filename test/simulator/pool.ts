// The network's transaction pool, with geth's rules. Anvil's own cannot be made to forget, remember or reorder.
import { keccak256, parseTransaction, recoverTransactionAddress } from 'viem';
import type { Json, Signature } from './check/history.ts';
import type { World } from './world.ts';

export interface Pooled extends Signature {
  nonce: number;
  raw: string;
  maxFee: bigint;
  tip: bigint;
}

export function createPool({ history }: World, chainTime: () => number) {
  const known = new Map<string, Promise<Pooled>>();
  const waiting = new Map<string, Pooled>();
  /** Each account's count of mined transactions. */
  const nonces = new Map<string, number>();
  const slotOf = ({ from, nonce }: Pick<Pooled, 'from' | 'nonce'>) => `${from} ${nonce}`;

  async function decode(raw: Json): Promise<Pooled> {
    const seen = { atMs: performance.now(), chainTime: chainTime() };
    const { to, value = 0n, data = '0x', nonce = 0, maxFeePerGas, maxPriorityFeePerGas }: Json = parseTransaction(raw);
    const from = (await recoverTransactionAddress({ serializedTransaction: raw })).toLowerCase();
    const signature = { hash: keccak256(raw), from, to, value, data, nonce, ...seen };
    history.signatures.set(signature.hash, signature);
    return { ...signature, raw, maxFee: maxFeePerGas, tip: maxPriorityFeePerGas ?? 0n };
  }

  return {
    nonces,
    /** While set, endpoints accept transactions and pass none on. */
    deaf: false,

    /** Signed bytes are out for good once any endpoint has seen them, whatever it then answers. */
    see(raw: string): Promise<Pooled> {
      if (!known.has(raw)) known.set(raw, decode(raw));
      return known.get(raw) as Promise<Pooled>;
    },
    everSeen: () => Promise.all(known.values()),

    /** Returns why not, if it is refused. */
    add(transaction: Pooled): string | undefined {
      if (transaction.nonce < (nonces.get(transaction.from) ?? 0)) return 'nonce too low';
      const rival = waiting.get(slotOf(transaction));
      if (rival?.hash === transaction.hash) return 'already known';
      if (rival && (transaction.maxFee * 10n < rival.maxFee * 11n || transaction.tip * 10n < rival.tip * 11n))
        return 'replacement transaction underpriced';
      waiting.set(slotOf(transaction), transaction);
      return undefined;
    },

    /** As when the block's builder never heard of the replacement. */
    force: (transaction: Pooled) => void waiting.set(slotOf(transaction), transaction),
    remove: (transaction: Pooled) => void waiting.delete(slotOf(transaction)),
    forget: () => waiting.clear(),

    /** What a block with this base fee can hold. */
    ready(baseFee: bigint): Pooled[] {
      return Object.values(history.accounts).flatMap((from) => {
        const run: Pooled[] = [];
        for (let nonce = nonces.get(from) ?? 0; ; nonce++) {
          const next = waiting.get(slotOf({ from, nonce }));
          if (!next || next.maxFee < baseFee) return run;
          run.push(next);
        }
      });
    },
  };
}
