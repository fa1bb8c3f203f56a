import { setTimeout as sleep } from 'node:timers/promises';
import type { ChainConfig } from '../../chain/config.ts';
import { readBlock, readSafeBlock } from '../../chain/reads.ts';
import type { Request, Step } from '../../ledger/request.ts';
import { inMs, isPast, type Keeper } from '../keeper.ts';
import { logFault } from '../log.ts';
import { chainWithId } from '../settings.ts';
import { followAuthorization } from './authorization.ts';
import type { Look, Watched } from './look.ts';
import { followTransaction } from './transaction.ts';

/** The oldest are settled first, and a backlog is taken in several looks. */
const maxIncludedPerLook = 400;

const clamp = (value: number, low: number, high: number): number => Math.min(Math.max(value, low), high);

/** How often to ask for a receipt that someone may be waiting for, and how often whether a block is safe yet. */
const eagerMs = ({ blockTimeMs }: ChainConfig): number => clamp(blockTimeMs / 8, 100, 1000);
const patientMs = ({ blockTimeMs }: ChainConfig): number => clamp((blockTimeMs * blockTimeMs) / 1000, 1000, 12_000);

function stepsOn(keeper: Keeper, chainId: number): Watched<Step>[] {
  return keeper.ledger
    .unsettled()
    .filter((request) => request.chainId === chainId)
    .flatMap((request) => request.steps.map((step, index) => ({ request, index, step })))
    .filter(({ step }) => step.outcome?.finalAtMs === undefined);
}

async function lookAt(keeper: Keeper, chain: ChainConfig, steps: Watched<Step>[], thorough: boolean): Promise<void> {
  if (steps.length === 0) return;
  const rpc = keeper.rpc(chain);
  const head = readBlock(rpc, 'latest');
  head.catch(logFault);
  const safe = thorough ? readSafeBlock(rpc, chain).catch(() => undefined) : Promise.resolve(undefined);
  const look: Look = { keeper, chain, rpc, head, safe };
  const findings = await Promise.all(
    steps.map(({ step, ...where }) => {
      const finding =
        step.type === 'transaction'
          ? followTransaction(look, { ...where, step })
          : followAuthorization(look, { ...where, step });
      // A failed read changes nothing; the next look asks again.
      return finding.catch((thrown) => void logFault(thrown));
    }),
  );
  const found = findings.filter((finding) => finding !== undefined);
  if (found.length === 0) return;
  keeper.ledger.commit((batch) => {
    for (const write of found) write(batch);
  });
}

/** Looks at one request's unanswered steps, out of turn. */
export async function lookNow(keeper: Keeper, { chainId, seq }: Request): Promise<void> {
  const steps = stepsOn(keeper, chainId).filter(({ request, step }) => request.seq === seq && !step.outcome);
  await lookAt(keeper, chainWithId(keeper.settings, chainId), steps, false);
}

/** After this many rounds with nothing newly signed, what is pending is asked about only in thorough looks. */
const eagerRounds = 100;

async function follow(keeper: Keeper, chainId: number): Promise<void> {
  let thoroughAtMs = inMs(1000);
  let quietRounds = 0;
  let waitedBefore = new Set<number>();
  for (let steps = stepsOn(keeper, chainId); steps.length > 0; steps = stepsOn(keeper, chainId)) {
    const chain = chainWithId(keeper.settings, chainId);
    const waiting = steps.filter(({ step }) => !step.outcome);
    // A new step sits one round out, since its sender looks for the receipt itself.
    const due = waiting.filter(({ request }) => waitedBefore.has(request.seq));
    waitedBefore = new Set(waiting.map(({ request }) => request.seq));
    quietRounds = due.length < waiting.length ? 0 : quietRounds + 1;

    if (isPast(thoroughAtMs)) {
      const included = steps.filter(({ step }) => step.outcome).slice(0, maxIncludedPerLook);
      await lookAt(keeper, chain, [...due, ...included], true).catch(logFault);
      thoroughAtMs = inMs(steps.length > maxIncludedPerLook ? 250 : patientMs(chain));
    } else if (quietRounds < eagerRounds) {
      await lookAt(keeper, chain, due, false).catch(logFault);
    }
    await sleep(eagerMs(chain));
  }
}

const watching = new Set<number>();

/** Follows a chain's signed steps until each is settled. With none to follow it makes no call. */
export async function watch(keeper: Keeper, chainId: number): Promise<void> {
  if (watching.has(chainId)) return;
  watching.add(chainId);
  await follow(keeper, chainId).finally(() => watching.delete(chainId));
}
