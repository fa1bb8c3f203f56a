import { coinOf } from '../../chain/config.ts';
import { type FeeRates, readRollupFee, worstFee } from '../../chain/fees.ts';
import { readBalance } from '../../chain/reads.ts';
import { estimateGas } from '../../chain/simulate.ts';
import type { Attempt, Request, TransactionStep } from '../../ledger/request.ts';
import { formatAmount, larger } from '../../money/amount.ts';
import { invalid, isLeashError, LeashError } from '../../money/errors.ts';
import { type Address, nativeAddress } from '../../money/token.ts';
import { inFlight } from '../funds.ts';
import type { Keeper } from '../keeper.ts';
import { ended, record } from '../record.ts';
import { chainWithId } from '../settings.ts';
import { worstFeeOf } from '../view.ts';
import { judge } from './judge.ts';
import { costOf } from './rehearse.ts';
import { signAttempt } from './signer.ts';
import { takeSnapshot } from './snapshot.ts';

export interface Replacement {
  cancel: boolean;
  /** The owner's, which the policy's rules do not bind. */
  owner: boolean;
  preview?: boolean;
  by?: string;
}

const maxAttempts = 32;

export const cancelled = {
  error: 'aborted',
  reason: 'cancelled',
  message: 'It was cancelled before it could move the money.',
} as const;

/** The transaction of a request that is signed and in no block. */
export function stepInFlight(request: Request | undefined): TransactionStep | undefined {
  return request?.steps.find((step): step is TransactionStep => step.type === 'transaction' && !step.outcome);
}

/** Nodes want 10% more, of both the cap and the tip, to replace a transaction. */
const raised = (wei: bigint): bigint => (wei * 9n) / 8n + 1n;

/** The usual headroom first; failing that, just enough for the next block. */
function offers(previous: Attempt, rates: FeeRates): Pick<Attempt, 'maxFee' | 'tip'>[] {
  const tip = larger(raised(previous.tip), rates.tip);
  return [rates.maxFee, raised(rates.expected)].map((cap) => ({
    tip,
    maxFee: larger(larger(raised(previous.maxFee), cap), tip),
  }));
}

function withAttempt(request: Request, step: TransactionStep, attempt: Attempt): Request {
  const steps = request.steps.map((other) =>
    other === step ? { ...step, attempts: [...step.attempts, attempt] } : other,
  );
  // Whichever transaction wins the nonce, a cancelled request takes no further step.
  return attempt.cancels && !step.last ? ended({ ...request, steps }, 'cancelled', cancelled) : { ...request, steps };
}

/**
 * Signs and stores another transaction for the same nonce, within the fee limits: the same call at a higher fee,
 * or an empty one that cancels it. The caller sends it.
 */
export async function replace(
  keeper: Keeper,
  request: Request,
  { cancel, owner, preview, by }: Replacement,
): Promise<Request> {
  const chain = chainWithId(keeper.settings, request.chainId);
  const [rpc, from, coin] = [keeper.rpc(chain), request.from as Address, coinOf(chain)];
  const nothing = { to: from, data: '0x' } as const;
  const before = stepInFlight(request);
  const cancels = cancel || before?.attempts.at(-1)?.cancels === true;
  const [snapshot, balance, rollup, empty] = await Promise.all([
    takeSnapshot(keeper, chain, from),
    readBalance(rpc, coin, from),
    readRollupFee(rpc, chain, cancels ? '0x' : (before?.call.data ?? '0x')),
    cancels ? estimateGas(rpc, from, nothing) : undefined,
  ]);

  for (;;) {
    const now = keeper.ledger.unsettledAt(request.seq);
    const step = stepInFlight(now);
    const previous = step?.attempts.at(-1);
    if (!now || !step || !previous || step.nonce !== before?.nonce || step.nonce < snapshot.nonce) {
      throw invalid('not-pending', 'Its transaction is already in a block, so it can no longer be replaced.');
    }
    // Someone else has just raised it, or cancelled it, which a speed-up must not undo.
    if (step.attempts.length !== before.attempts.length && !cancel) return now;
    if (step.attempts.length >= maxAttempts && !owner)
      throw invalid('too-many-replacements', `It has been replaced ${maxAttempts} times, which is the most.`);

    const gas = empty?.ok ? costOf(empty.gas, nothing, snapshot.rates, rollup).gasLimit : previous.gas;
    const authority = owner ? 'owner' : now.authority;
    const spare = balance - (inFlight(keeper, now, snapshot).get(nativeAddress) ?? 0n);
    let refusal: unknown;
    const terms = offers(previous, snapshot.rates)
      .map((offer) => ({
        ...previous,
        ...offer,
        gas,
        cancels,
        by,
        charged: authority !== 'owner',
        worstFeeWei: worstFee(gas, offer.maxFee, rollup),
      }))
      .find((offer) => {
        try {
          const feeWei = worstFeeOf(withAttempt(now, step, offer));
          judge(keeper, { ...now, authority }, { feeWei }, { chainTimeMs: snapshot.head.timeMs, feesOnly: true });
          // A cancellation sends no value, which leaves that much more for its fee.
          const extra = feeWei - worstFeeOf(now) - (cancels ? step.call.value : 0n);
          if (extra <= 0n || extra <= spare) return true;
          throw new LeashError(
            'insufficient_funds',
            'no-gas',
            `The higher fee needs ${formatAmount(extra, coin)} more than is available.`,
          );
        } catch (thrown) {
          if (!isLeashError(thrown)) throw thrown;
          refusal = thrown;
          return false;
        }
      });
    if (!terms) throw refusal;
    if (preview) return withAttempt({ ...now, preview: true }, step, terms);

    const judgedAt = keeper.commits;
    const attempt = await signAttempt(keeper, now, step, terms);
    const data = { nonce: step.nonce, tx_hash: attempt.hash, cancels, by, owner };
    if (keeper.commits === judgedAt)
      return keeper.ledger.commit((batch) => record(batch, withAttempt(now, step, attempt), 'replaced', data));
  }
}
