import { type ChainConfig, coinOf } from '../../chain/config.ts';
import { operatorFee, type RollupFee, readRollupFee, worstFee } from '../../chain/fees.ts';
import { readBalance, unlessDeclined } from '../../chain/reads.ts';
import { estimateGas } from '../../chain/simulate.ts';
import type { Attempt, Request, TransactionStep } from '../../ledger/request.ts';
import { formatAmount, larger } from '../../money/amount.ts';
import { type Failure, invalid, raise } from '../../money/errors.ts';
import { type Address, nativeAddress } from '../../money/token.ts';
import { inFlight } from '../funds.ts';
import type { Keeper } from '../keeper.ts';
import { ended, record } from '../record.ts';
import { chainWithId } from '../settings.ts';
import { worstFeeOf } from '../view.ts';
import { refusalOf } from './judge.ts';
import { refuseUndermining } from './loans.ts';
import { costOf } from './rehearse.ts';
import { signAttempt } from './signer.ts';
import { type Snapshot, takeSnapshot } from './snapshot.ts';

export interface Replacement {
  cancel: boolean;
  /** The owner's, which the policy's rules do not bind. */
  owner: boolean;
  preview?: boolean;
  by?: string;
}

const maxAttempts = 32;
const spareForCancelling = 8;

export const cancelled = {
  error: 'aborted',
  reason: 'cancelled',
  message: 'It was cancelled before it could move the money.',
} as const;

/** The transaction of a request that is signed and in no block. */
export function stepInFlight(request: Request | undefined): TransactionStep | undefined {
  return request?.steps.find((step): step is TransactionStep => step.type === 'transaction' && !step.outcome);
}

/** What the chain says of a replacement. */
interface Market {
  chain: ChainConfig;
  snapshot: Snapshot;
  balance: bigint;
  rollup: RollupFee;
  gas: bigint;
}

async function readMarket(keeper: Keeper, request: Request, step: TransactionStep, cancels: boolean): Promise<Market> {
  const chain = chainWithId(keeper.settings, request.chainId);
  const [rpc, from] = [keeper.rpc(chain), request.from as Address];
  const call = cancels ? ({ to: from, data: '0x' } as const) : step.call;
  const [snapshot, balance, rollup, estimate] = await Promise.all([
    takeSnapshot(keeper, chain, from),
    readBalance(rpc, coinOf(chain), from),
    readRollupFee(rpc, chain, call.data),
    estimateGas(rpc, from, call).catch(unlessDeclined),
  ]);
  const { gas } = step.attempts.at(-1) as Attempt;
  // Arbitrum takes its L1 fee out of the gas, so a limit that was ample can become too low to be accepted.
  const outdated = estimate?.ok && (cancels || estimate.gas > gas);
  const limit = outdated ? costOf(estimate.gas, call, snapshot.rates, rollup).gasLimit : gas;
  return { chain, snapshot, balance, rollup, gas: limit };
}

/** Nodes want 10% more, of both the cap and the tip, to replace a transaction. */
const raised = (wei: bigint): bigint => (wei * 9n) / 8n + 1n;

/** The usual headroom first; failing that, just enough for the next block. */
function offers(previous: Attempt, { snapshot: { rates }, rollup, gas }: Market): Attempt[] {
  const tip = larger(raised(previous.tip), rates.tip);
  return [rates.maxFee, raised(rates.expected)].map((cap) => {
    const maxFee = larger(larger(raised(previous.maxFee), cap), tip);
    const fees = { worstFeeWei: worstFee(gas, maxFee, rollup), operatorFeeWei: operatorFee(rollup, gas) };
    return { ...previous, tip, maxFee, gas, ...fees };
  });
}

function withAttempt(request: Request, step: TransactionStep, attempt: Attempt): Request {
  const steps = request.steps.map((other) =>
    other === step ? { ...step, attempts: [...step.attempts, attempt] } : other,
  );
  // Whichever transaction wins the nonce, a cancelled request takes no further step.
  return attempt.cancels && !step.last ? ended({ ...request, steps }, 'cancelled', cancelled) : { ...request, steps };
}

/** Why the fee limits or the balance do not allow an offer. */
function objection(
  keeper: Keeper,
  request: Request,
  step: TransactionStep,
  offer: Attempt,
  { chain, snapshot, balance }: Market,
): Failure | undefined {
  const feeWei = worstFeeOf(withAttempt(request, step, offer));
  const judged: Request = offer.charged ? request : { ...request, authority: 'owner' };
  const refusal = refusalOf(keeper, judged, { feeWei }, { chainTimeMs: snapshot.head.timeMs, feesOnly: true });
  // A cancellation sends no value, which leaves that much more for its fee.
  const extra = feeWei - worstFeeOf(request) - (offer.cancels ? step.call.value : 0n);
  const spare = larger(balance - (inFlight(keeper, request, snapshot).get(nativeAddress) ?? 0n), 0n);
  if (refusal || extra <= spare) return refusal;
  const message = `The higher fee needs ${formatAmount(extra - spare, coinOf(chain))} more than is available.`;
  return { error: 'insufficient_funds', reason: 'no-gas', message };
}

/**
 * Signs and stores another transaction for a step's nonce, within the fee limits: the same call at a higher fee,
 * or an empty one that cancels it. The caller sends it.
 */
export async function replace(
  keeper: Keeper,
  request: Request,
  seen: TransactionStep,
  { cancel, owner, preview, by }: Replacement,
): Promise<Request> {
  const cancels = cancel || seen.attempts.at(-1)?.cancels === true;
  const charged = !owner && request.authority !== 'owner';
  const market = await readMarket(keeper, request, seen, cancels);
  for (;;) {
    const now = keeper.ledger.unsettledAt(request.seq);
    const step = stepInFlight(now);
    if (!now || step?.nonce !== seen.nonce || step.nonce < market.snapshot.nonce) {
      throw invalid('not-pending', 'Its transaction is already in a block, so it can no longer be replaced.');
    }
    // Someone else has just raised it, or cancelled it, which a speed-up must not undo.
    if (step.attempts.length !== seen.attempts.length && !cancel) return now;
    if (cancel && !owner) refuseUndermining(keeper, now, step);
    if (step.attempts.length >= (cancels ? maxAttempts + spareForCancelling : maxAttempts) && !owner)
      throw invalid('too-many-replacements', 'It has been replaced too often. Only the owner can do so again.');

    const choices = offers({ ...(step.attempts.at(-1) as Attempt), cancels, charged, by }, market);
    const objections = choices.map((offer) => objection(keeper, now, step, offer, market));
    const terms = choices[objections.indexOf(undefined)] ?? raise(objections.at(-1) as Failure);
    if (preview) return withAttempt({ ...now, preview: true }, step, terms);

    const judgedAt = keeper.commits;
    const attempt = await signAttempt(keeper, now, step, terms);
    const data = { nonce: step.nonce, tx_hash: attempt.hash, cancels, by, owner };
    // Signing yields. If anything was recorded meanwhile, this signature is thrown away unseen.
    if (keeper.commits === judgedAt)
      return keeper.ledger.commit((batch) => record(batch, withAttempt(now, step, attempt), 'replaced', data));
  }
}
