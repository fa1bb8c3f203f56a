import { larger } from '../money/amount.ts';
import type { Bucket, Pot } from '../money/facts.ts';
import type { Attempt, Charge, Request, Step } from './request.ts';

export const potKey = ({ chainId, bucket, agent = '' }: Pot): string => `${chainId} ${bucket} ${agent}`;

export const feeBucket = (request: Request): 'fees' | 'protect-fees' =>
  request.authority === 'protect' ? 'protect-fees' : 'fees';

/** A charge counts in the wallet's pot and in its agent's. */
export function potsOf(request: Request, bucket: Bucket): string[] {
  const chainId = bucket === 'usd' ? 0 : request.chainId;
  return [potKey({ chainId, bucket }), potKey({ chainId, bucket, agent: request.agent })];
}

/** Only one attempt can land, so a replacement adds just the difference. */
export const worstOf = (attempts: Attempt[]): bigint =>
  attempts.reduce((most, { worstFeeWei }) => larger(most, worstFeeWei), 0n);

/** A signed step holds its worst case until the request is settled, whatever a block that is not safe says. */
function heldBy(request: Request, step: Step): Charge[] {
  if (step.type === 'authorization') return step.charges;
  const worst = worstOf(step.attempts.filter(({ charged }) => charged));
  return [...step.charges, { bucket: feeBucket(request), amount: larger(worst, feeCharged(step)) }];
}

export function heldCharges(request: Request): Charge[] {
  if (request.settled) return [];
  return [...request.steps.flatMap((step) => heldBy(request, step)), ...(request.hold?.charges ?? [])];
}

function feeCharged(step: Step): bigint {
  if (step.type === 'authorization') return 0n;
  const landed = step.attempts.find(({ hash }) => hash === step.outcome?.hash);
  return landed?.charged ? (step.outcome?.feeWei ?? 0n) : 0n;
}

/** What a settled request really spent, each part at its block's time. */
export function spentCharges(request: Request): (Charge & { atMs: number })[] {
  return request.steps.flatMap((step) => {
    const moved = step.outcome?.status === 'confirmed' ? step.charges : [];
    const atMs = step.outcome?.finalAtMs ?? Date.now();
    const all = [...moved, { bucket: feeBucket(request), amount: feeCharged(step) }];
    return all.filter(({ amount }) => amount > 0n).map((charge) => ({ ...charge, atMs }));
  });
}
