import type { Json } from './history.ts';

export interface Mined {
  hash: string;
  from: string;
  to: string;
  nonce: number;
  value: bigint;
  block: number;
  time: number;
  ok: boolean;
  feeWei: bigint;
  logs: { address: string; topics: string[]; data: string }[];
}

/** Every transaction from a block on, in order, straight from the node. */
export async function readChain(rpc: (method: string, ...params: unknown[]) => Promise<Json>, fromBlock: number) {
  const mined: Mined[] = [];
  const head = Number(await rpc('eth_blockNumber'));
  for (let number = fromBlock; number <= head; number++) {
    const block = await rpc('eth_getBlockByNumber', BigInt(number), true);
    if (block.transactions.length === 0) continue;
    for (const [index, receipt] of (await rpc('eth_getBlockReceipts', BigInt(number))).entries()) {
      const { hash, from, to, nonce, value } = block.transactions[index];
      mined.push({
        hash,
        from,
        to,
        nonce: Number(nonce),
        value: BigInt(value),
        block: number,
        time: Number(block.timestamp),
        ok: receipt.status === '0x1',
        feeWei: BigInt(receipt.gasUsed) * BigInt(receipt.effectiveGasPrice),
        logs: receipt.logs,
      });
    }
  }
  return mined;
}
