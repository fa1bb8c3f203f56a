import type { ChainConfig } from '../../chain/config.ts';
import { type FeeRates, readFeeRates } from '../../chain/fees.ts';
import { type Block, readBlock, readNonce, unlessDeclined } from '../../chain/reads.ts';
import type { Address } from '../../money/token.ts';
import { freezeOnTampering } from '../freeze.ts';
import type { Vantage } from '../funds.ts';
import type { Keeper } from '../keeper.ts';
import { noncesOf } from '../nonces.ts';

export interface Snapshot extends Vantage {
  head: Block;
  rates: FeeRates;
  /** How many of the key's transactions wait for a block. Asked only before the lane's first use. */
  pooled: number;
}

/** What every signature depends on. Start it before any balance is read, and they share a round trip. */
export async function takeSnapshot(keeper: Keeper, chain: ChainConfig, from: Address): Promise<Snapshot> {
  const rpc = keeper.rpc(chain);
  const lane = { chainId: chain.id, from };
  const [, head, nonce, rates, pooled] = await Promise.all([
    // The endpoint compares the answer with the chain that it should serve.
    rpc.read('eth_chainId'),
    readBlock(rpc, 'latest'),
    readNonce(rpc, from),
    readFeeRates(rpc),
    noncesOf(keeper, lane) ? undefined : readNonce(rpc, from, 'pending').catch(unlessDeclined),
  ]);
  // A nonce is stored before it is sent, so the chain can never rightly be ahead.
  const missed = nonce - (noncesOf(keeper, lane)?.next ?? nonce);
  if (missed > 0) {
    const what = `${from} has made ${missed} transaction${missed > 1 ? 's' : ''} on ${chain.name} that the ledger does not hold`;
    freezeOnTampering(keeper, `${what}: its key is used elsewhere, or an old ledger was put back`);
  }
  return { head, block: head.number, nonce, rates, pooled: Math.max(0, (pooled ?? 0) - nonce) };
}
