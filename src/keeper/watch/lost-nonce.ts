import { readBlock, readNonce } from '../../chain/reads.ts';
import type { Rpc } from '../../chain/rpc.ts';
import { type TransactionStep, transactionsOf } from '../../ledger/request.ts';
import type { Address } from '../../money/token.ts';
import { freezeOnTampering } from '../freeze.ts';
import { inMs, isPast } from '../keeper.ts';
import type { Finding, Look, Watched } from './look.ts';
import { recordOutcome } from './outcome.ts';

/** The block in which an account's nonce was used, by halving. It needs the state of past blocks. */
async function blockThatUsed(
  rpc: Rpc,
  from: Address,
  nonce: number,
  unusedAt: number,
  usedAt: number,
): Promise<number> {
  const isUsed = async (block: number): Promise<boolean> => (await readNonce(rpc, from, block)) > nonce;
  let [low, high] = [Math.min(unusedAt, usedAt), usedAt];
  for (let back = 1; low > 0 && (await isUsed(low)); back *= 2) [low, high] = [Math.max(0, low - back), low];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (await isUsed(middle)) high = middle;
    else low = middle;
  }
  return high;
}

const searches = new WeakMap<TransactionStep, { notBeforeMs: number; block?: number; reported?: boolean }>();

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
  const usedIn = search.block ?? (await blockThatUsed(rpc, from, step.nonce, step.signedAtBlock, head.number));
  search.block = usedIn;
  const block = await readBlock(rpc, usedIn);
  const ours = transactionsOf(keeper.ledger.unsettledAt(request.seq) ?? request).flatMap(({ nonce, attempts }) =>
    nonce === step.nonce ? attempts : [],
  );
  if (ours.some(({ hash }) => block.transactions.includes(hash))) return undefined;
  // Asked again now, since the block may have been replaced after the search.
  const [before, after] = await Promise.all([readNonce(rpc, from, usedIn - 1), readNonce(rpc, from, usedIn)]);
  if (before > step.nonce || after <= step.nonce) {
    searches.delete(step);
    return undefined;
  }

  if (!search.reported)
    freezeOnTampering(
      keeper,
      `a transaction that this wallet did not make used nonce ${step.nonce} of ${from} on ${chain.name}: its key is used elsewhere`,
    );
  search.reported = true;
  if (usedIn > safe.number) return undefined;
  const lost = { status: 'lost', block: usedIn, feeWei: 0n, seenAtMs: Date.now(), finalAtMs: block.timeMs } as const;
  return (batch) => recordOutcome(keeper, batch, request.seq, index, lost);
}
