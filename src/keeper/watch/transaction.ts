import type { ChainConfig } from '../../chain/config.ts';
import { readFeeRates } from '../../chain/fees.ts';
import { type Receipt, readBlock, readNonce, readReceipt, unlessDeclined } from '../../chain/reads.ts';
import type { Attempt, Outcome, Request, TransactionStep } from '../../ledger/request.ts';
import type { Address } from '../../money/token.ts';
import { isPast } from '../keeper.ts';
import { logFault } from '../log.ts';
import { replace, stepInFlight } from '../path/replace.ts';
import { lastSent, sendTransaction } from '../path/send.ts';
import type { Finding, Look, Watched } from './look.ts';
import { traceNonce } from './lost-nonce.ts';
import { isRecorded, recordOutcome, recordReceipt } from './outcome.ts';

type Transaction = Watched<TransactionStep>;

/** A node that is still indexing answers an error for a hash that it does not know. */
async function anyReceipt({ rpc }: Look, { attempts }: TransactionStep): Promise<Receipt | undefined> {
  return (await Promise.all(attempts.map(({ hash }) => readReceipt(rpc, hash).catch(unlessDeclined)))).find(Boolean);
}

/** Requests whose transaction is being sent again or replaced right now. */
const pushing = new Set<number>();

const overdueMs = ({ blockTimeMs }: ChainConfig): number => Math.max(3 * blockTimeMs, 3000);

/** When each attempt was first seen to be its account's next. */
const nextSince = new WeakMap<Attempt, { atMs: number; block: number }>();

/**
 * The node has it, it is next in line, and blocks still go by without it. A pool can park a transaction for good
 * and ignore the same bytes, so only a replacement frees it. Each one waits twice as long as the last.
 */
async function isPassedOver({ chain, head }: Look, { attempts }: TransactionStep): Promise<boolean> {
  const attempt = attempts.at(-1) as Attempt;
  const { number } = await head;
  const since = nextSince.get(attempt) ?? { atMs: performance.now(), block: number };
  nextSince.set(attempt, since);
  const waited = isPast(since.atMs + overdueMs(chain) * 2 ** (attempts.length - 1));
  return waited && number > since.block && lastSent.get(attempt.hash)?.answer === 'pooled';
}

/** The request with a dearer attempt, if the market has left its last one behind. */
async function outbid(look: Look, { request, step }: Transaction, isNext: boolean): Promise<Request | undefined> {
  const { signedAtMs, maxFee, tip, hash } = step.attempts.at(-1) as Attempt;
  const passedOver = isNext && (await isPassedOver(look, step));
  if (Math.abs(Date.now() - signedAtMs) <= overdueMs(look.chain) || stepInFlight(request) !== step) return undefined;
  const rates = await readFeeRates(look.rpc);
  const behind = maxFee < rates.expected || tip < rates.tip || lastSent.get(hash)?.answer === 'underpriced';
  return behind || passedOver ? replace(look.keeper, request, step, { cancel: false, owner: false }) : undefined;
}

async function push(look: Look, watched: Transaction, isNext: boolean): Promise<void> {
  // A freeze or the fee limits may forbid a replacement; then the old bytes go again, and wait for fees to fall.
  const replaced = await outbid(look, watched, isNext).catch((thrown) => void logFault(thrown));
  await sendTransaction(look.keeper, watched.request, stepInFlight(replaced) ?? watched.step, false);
}

async function followPending(look: Look, watched: Transaction): Promise<Finding> {
  const { keeper, rpc, chain } = look;
  const { request, step } = watched;
  const [nonce, receipt] = await Promise.all([readNonce(rpc, request.from as Address), anyReceipt(look, step)]);
  if (receipt) return (batch) => recordReceipt(keeper, batch, request.seq, receipt);
  if (nonce > step.nonce) return traceNonce(look, watched);

  const sentAtMs = lastSent.get(step.attempts.at(-1)?.hash ?? '0x')?.atMs ?? Number.NEGATIVE_INFINITY;
  if (performance.now() - sentAtMs > Math.max(chain.blockTimeMs, 1000) && !pushing.has(request.seq)) {
    pushing.add(request.seq);
    // Not awaited: an endpoint that hangs on a send must not hold up the other receipts.
    push(look, watched, nonce === step.nonce)
      .catch(logFault)
      .finally(() => pushing.delete(request.seq));
  }
  return undefined;
}

/** Only the block itself settles a transaction or takes it back; a missing receipt may be a node that lags. */
async function followIncluded(look: Look, { request, index, step }: Transaction, outcome: Outcome): Promise<Finding> {
  const { keeper, rpc } = look;
  const [head, safe, nonce] = await Promise.all([look.head, look.safe, readNonce(rpc, request.from as Address)]);
  const isSafe = safe !== undefined && outcome.block <= safe.number;
  const doubted = nonce <= step.nonce && outcome.block <= head.number;
  if (!isSafe && !doubted) return undefined;

  const block = await readBlock(rpc, outcome.block);
  const included = outcome.hash !== undefined && block.transactions.includes(outcome.hash);
  if (included && (outcome.blockHash ?? block.hash) === block.hash) {
    return isSafe
      ? (batch) => recordOutcome(keeper, batch, request.seq, index, { ...outcome, finalAtMs: block.timeMs })
      : undefined;
  }
  const moved = await anyReceipt(look, step);
  if (moved && !isRecorded(moved, outcome)) return (batch) => recordReceipt(keeper, batch, request.seq, moved);
  // The block holds it, so only the receipt from this branch is still to come.
  return included ? undefined : (batch) => recordOutcome(keeper, batch, request.seq, index, undefined);
}

export function followTransaction(look: Look, watched: Transaction): Promise<Finding> {
  const { outcome } = watched.step;
  return outcome ? followIncluded(look, watched, outcome) : followPending(look, watched);
}
