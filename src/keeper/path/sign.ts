import { type Request, type Step, wantsStep } from '../../ledger/request.ts';
import { sum } from '../../money/amount.ts';
import { LeashError } from '../../money/errors.ts';
import { isPast, type Keeper } from '../keeper.ts';
import { laneKey, noncesOf, raiseNonces, sameLane, setStartingNonce } from '../nonces.ts';
import { record } from '../record.ts';
import { asOutflows, chargesOf, factsOf, holdOf } from './hold.ts';
import { checkWallet, judge } from './judge.ts';
import type { Quote } from './quote.ts';
import { signAttempt, signAuthorization } from './signer.ts';

/** Public nodes keep this many of one account's transactions. */
const maxInFlight = 16;
const maxQueueMs = 600_000;

/** The last in each lane's queue for the signer. */
const queues = new Map<string, Promise<unknown>>();

/** An authorisation takes no nonce, and `aave protect` takes the next one, however many payments an agent has queued. */
const skipsQueue = (request: Request, { plan }: Quote): boolean =>
  Boolean(plan.authorization) || request.authority === 'protect';

function isFull(keeper: Keeper, request: Request): boolean {
  let inFlight = 0;
  for (const other of keeper.ledger.pending.values()) {
    const step = other.steps.at(-1);
    if (step?.type === 'transaction' && !step.outcome && sameLane(other, request)) inFlight++;
  }
  return inFlight >= maxInFlight;
}

function nextNonce(keeper: Keeper, request: Request, { snapshot }: Quote): number {
  if (!noncesOf(keeper, request)) setStartingNonce(keeper, request, snapshot.nonce);
  // The chain is ahead only in a frozen wallet, from which the owner must still be able to leave.
  return Math.max(noncesOf(keeper, request)?.next ?? 0, snapshot.nonce);
}

async function signStep(keeper: Keeper, request: Request, quote: Quote): Promise<Step> {
  const { plan, calls, rehearsed, snapshot } = quote;
  const last = calls.length <= 1;
  const common = { last, charges: last ? chargesOf(request, quote) : [], signedAtBlock: snapshot.block };
  if (plan.authorization) {
    const authorization = await signAuthorization(keeper, request, plan.authorization, snapshot.head.timeMs);
    return {
      ...common,
      type: 'authorization',
      label: 'authorize',
      outflows: asOutflows([authorization]),
      authorization,
    };
  }
  const [[first], [cost]] = [calls, rehearsed.costs];
  if (!first || !cost) throw new RangeError('A plan with nothing to sign reached the signer.');
  const slot = {
    nonce: nextNonce(keeper, request, quote),
    call: { to: first.to, data: first.data, value: first.value ?? 0n },
  };
  const { maxFee, tip, legacy } = snapshot.rates;
  const attempt = await signAttempt(keeper, request, slot, {
    gas: cost.gasLimit,
    maxFee,
    tip,
    legacy,
    worstFeeWei: cost.worstWei,
    operatorFeeWei: cost.operatorFeeWei,
    cancels: false,
    charged: request.authority !== 'owner',
  });
  const outflows = asOutflows(first.outflows);
  return {
    ...common,
    ...slot,
    type: 'transaction',
    label: first.label,
    outflows,
    expectedFeeWei: cost.expectedWei,
    attempts: [attempt],
  };
}

/** Nonce, signature, hold and event go to disk together. */
function store(keeper: Keeper, request: Request, quote: Quote, step: Step): Request {
  const later = quote.rehearsed.costs.slice(1);
  const fee = {
    expectedWei: sum(later.map((cost) => cost.expectedWei)),
    worstWei: sum(later.map((cost) => cost.worstWei)),
  };
  const outflows = quote.calls.slice(1).flatMap((call) => call.outflows ?? []);
  const hold = step.last ? undefined : holdOf(request, chargesOf(request, quote), outflows, fee);
  const signed =
    step.type === 'transaction'
      ? { nonce: step.nonce, tx_hash: step.attempts[0]?.hash }
      : { valid_before: step.authorization.validBefore };
  return keeper.ledger.commit((batch) => {
    if (step.type === 'transaction') raiseNonces(batch, request, { next: step.nonce + 1 });
    return record(batch, { ...request, hold, steps: [...request.steps, step] }, 'signed', {
      step: step.label,
      ...signed,
    });
  });
}

async function signWhenFree(keeper: Keeper, seq: number, quote: Quote): Promise<Request | undefined> {
  for (;;) {
    const request = keeper.ledger.unsettledAt(seq);
    if (!request || !wantsStep(request)) return undefined;
    if (!skipsQueue(request, quote) && isFull(keeper, request)) {
      checkWallet(keeper, request);
      if (isPast(quote.staleAtMs + maxQueueMs)) {
        const message =
          "The account's earlier transactions are stuck, so this was never signed. See `leash tx speedup`.";
        throw new LeashError('aborted', 'queue-timeout', message);
      }
      await keeper.changed(quote.staleAtMs + maxQueueMs);
      continue;
    }
    if (isPast(quote.staleAtMs) || keeper.settings.policy !== quote.policy) return undefined;
    judge(keeper, request, factsOf(keeper, request, quote), { chainTimeMs: quote.snapshot.head.timeMs });
    const judgedAt = keeper.commits;
    const step = await signStep(keeper, request, quote);
    // Signing yields. If anything was recorded meanwhile, this signature is thrown away unseen.
    if (keeper.commits === judgedAt) return store(keeper, request, quote, step);
  }
}

/**
 * Signs a held request's next step and stores it, after judging it once more. Requests of one account go in
 * order. Returns nothing if the request has ended meanwhile, or its quote is too old to sign.
 */
export function sign(keeper: Keeper, request: Request, quote: Quote): Promise<Request | undefined> {
  const lane = skipsQueue(request, quote) ? 'express' : laneKey(request);
  const signed = (queues.get(lane) ?? Promise.resolve()).then(() => signWhenFree(keeper, request.seq, quote));
  queues.set(
    lane,
    signed.catch(() => {}),
  );
  return signed;
}
