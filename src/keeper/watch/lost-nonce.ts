import { readBlock, readNonce, unlessDeclined } from '../../chain/reads.ts';
import type { Rpc } from '../../chain/rpc.ts';
import { type TransactionStep, transactionsOf } from '../../ledger/request.ts';
import type { Address, Hex } from '../../money/token.ts';
import { freezeOnTampering } from '../freeze.ts';
import { inMs, isPast } from '../keeper.ts';
import type { Finding, Look, Watched } from './look.ts';
import { recordOutcome } from './outcome.ts';

/** The block in which an account's nonce was used. It looks back from the head, as most nodes keep no old state. */
async function blockThatUsed(rpc: Rpc, from: Address, nonce: number, head: number): Promise<number> {
  const isUsed = async (block: number): Promise<boolean> => (await readNonce(rpc, from, block)) > nonce;
  let [low, high] = [Math.max(0, head - 1), head];
  for (let back = 1; low > 0 && (await isUsed(low)); back *= 2) [low, high] = [Math.max(0, low - back), low];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (await isUsed(middle)) high = middle;
    else low = middle;
  }
  return high;
}

interface Search {
  notBeforeMs: number;
  block?: number;
  /** The hash of that block, once its state has shown that the nonce was used in it. */
  provedIn?: Hex;
}

const searches = new WeakMap<TransactionStep, Search>();

/**
 * A nonce is used, yet none of our transactions has a receipt. That is most often a node whose receipts are late,
 * so the request stays `pending` unless the safe block that used the nonce is seen to hold none of ours.
 */
export async function traceNonce(look: Look, { request, index, step }: Watched<TransactionStep>): Promise<Finding> {
  const { keeper, rpc, chain } = look;
  const from = request.from as Address;
  const search = searches.get(step) ?? { notBeforeMs: inMs(chain.blockTimeMs) };
  searches.set(step, search);
  const [head, safe] = await Promise.all([look.head, look.safe]);
  if (!isPast(search.notBeforeMs) || !safe) return undefined;
  search.notBeforeMs = inMs(5 * chain.blockTimeMs);

  // Found early and remembered, while the node still has that block's state.
  const usedIn = search.block ?? (await blockThatUsed(rpc, from, step.nonce, head.number));
  search.block = usedIn;
  const block = await readBlock(rpc, usedIn);
  const ours = transactionsOf(keeper.ledger.unsettledAt(request.seq) ?? request).flatMap(({ nonce, attempts }) =>
    nonce === step.nonce ? attempts : [],
  );
  if (ours.some(({ hash }) => block.transactions.includes(hash))) return undefined;
  // Asked again now, since the block may have been replaced. Its state may be gone by the time that it is safe.
  const counts = Promise.all([readNonce(rpc, from, usedIn - 1), readNonce(rpc, from, usedIn)]);
  const proved = await counts.then(([before, after]) => before <= step.nonce && step.nonce < after, unlessDeclined);
  const provedEarlier = block.hash !== undefined && block.hash === search.provedIn;
  if (!(proved ?? provedEarlier)) {
    searches.delete(step);
    return undefined;
  }

  // Only once, so that the owner can unfreeze while the block is not yet safe.
  if (!provedEarlier) {
    const what = `a transaction that this wallet did not make used nonce ${step.nonce} of ${from} on ${chain.name}`;
    freezeOnTampering(keeper, `${what}: its key is used elsewhere`);
  }
  search.provedIn = block.hash;
  if (usedIn > safe.number) return undefined;
  const lost = { status: 'lost', block: usedIn, feeWei: 0n, seenAtMs: Date.now(), finalAtMs: block.timeMs } as const;
  return (batch) => recordOutcome(keeper, batch, request.seq, index, lost);
}
