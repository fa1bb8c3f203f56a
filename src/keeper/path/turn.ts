import { type Request, wantsStep } from '../../ledger/request.ts';
import { LeashError } from '../../money/errors.ts';
import type { Address } from '../../money/token.ts';
import { inMs, isPast, type Keeper } from '../keeper.ts';
import { includedCount, laneKey, sameLane } from '../nonces.ts';
import { protocolOf } from './order.ts';

// Two loans that are each safe alone, or two swaps that share an allowance, must not be planned on the same
// state. So such requests take turns: one plans only when no other has signed a step and is unfinished.

const maxWaitMs = 40_000;
const planning = new Map<string, Request>();
const protecting = new Set<string>();

/** Whether two requests, from whichever accounts, count against a limit that the chain's state decides. */
function shareLimit(a: Request, b: Request): boolean {
  return a.chainId === b.chainId && a.operation === b.operation && protocolOf(a).spansAccounts === true;
}

/**
 * How far the other accounts must have got in the state that a request is judged on. The ledger cannot tell by
 * itself, since a block that it has seen may have been replaced.
 */
export function noncesSharingLimit(keeper: Keeper, request: Request): { from: Address; nonce: number }[] {
  if (request.preview || !protocolOf(request).spansAccounts) return [];
  return keeper.settings.stored.accounts.flatMap(({ address: from }) => {
    const nonce = includedCount(keeper, { chainId: request.chainId, from }, (other) => shareLimit(request, other));
    return from === request.from || nonce === 0 ? [] : { from, nonce };
  });
}

function mustWait(keeper: Keeper, request: Request): boolean {
  const lane = laneKey(request);
  const urgent = request.authority === 'protect';
  if (planning.has(lane) || (protecting.has(lane) && !urgent)) return true;
  if ([...planning.values()].some((other) => shareLimit(request, other))) return true;
  for (const other of keeper.ledger.pending.values()) {
    if (other.seq === request.seq || other.steps.length === 0) continue;
    if (!sameLane(other, request) && !shareLimit(request, other)) continue;
    // One that is between two steps may stay there for minutes, which `aave protect` cannot wait for.
    const mayPass = urgent || (request.steps.length > 0 && other.authority !== 'protect');
    if (protocolOf(other).serial && !(mayPass && wantsStep(other))) return true;
  }
  return false;
}

/** Waits for the account's turn, if the request needs one. The function it returns gives the turn up. */
export async function takeTurn(keeper: Keeper, request: Request): Promise<() => void> {
  if (request.preview || !protocolOf(request).serial) return () => {};
  const lane = laneKey(request);
  const deadlineMs = inMs(maxWaitMs);
  // An agent's queue must not keep `aave protect` waiting.
  if (request.authority === 'protect') protecting.add(lane);
  try {
    while (mustWait(keeper, request)) {
      if (isPast(deadlineMs)) {
        const message =
          'Another swap, allowance or loan of this account is still pending, and they go one at a time. Repeat this later with the same id.';
        throw new LeashError('rpc_error', 'account-busy', message);
      }
      await keeper.changed(deadlineMs);
    }
  } finally {
    if (request.authority === 'protect') protecting.delete(lane);
  }
  planning.set(lane, request);
  let mine = true;
  return () => {
    if (mine) planning.delete(lane);
    mine = false;
    keeper.wake();
  };
}
