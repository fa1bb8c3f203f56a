import type { Request } from '../../ledger/request.ts';
import { type Failure, LeashError, toFailure } from '../../money/errors.ts';
import { toJson } from '../../money/json.ts';
import type { Keeper } from '../keeper.ts';
import { logFault } from '../log.ts';
import { Rate } from '../rate.ts';
import { ended, record } from '../record.ts';
import { viewOf } from '../view.ts';

const newRows = new Rate(300, 0.1);
const sameWithinMs = 60_000;

/** Each agent's latest refusal of each kind. */
const latest = new Map<string, Request>();

function store(keeper: Keeper, refused: Request, failure: Failure): void {
  const kind = `${refused.agent} ${failure.error} ${failure.reason.split(':')[0]}`;
  const earlier = latest.get(kind);
  const identity = ({ requestId, preview, description, details }: Request): string =>
    toJson([requestId, preview, description, details]);
  const same =
    earlier && identity(earlier) === identity(refused) && refused.createdAtMs - earlier.createdAtMs < sameWithinMs;
  // A flood is counted in one row, so that it cannot fill the disk.
  const counted = earlier && (same || !newRows.take(refused.agent));
  const data = { reason: failure.reason, operation: refused.operation, description: refused.description };
  const saved = keeper.ledger.commit(
    (batch) =>
      counted ? batch.save({ ...earlier, count: earlier.count + 1 }) : record(batch, refused, 'refused', data),
    { synced: false },
  );
  latest.set(kind, saved);
}

/** Records a request that was turned away before anything was held, and returns the error to answer with. */
export function refuse(keeper: Keeper, request: Request, thrown: unknown): LeashError {
  logFault(thrown);
  const failure = toFailure(thrown);
  // Its id stays free and it is never planned again, so what was typed need not be kept.
  // Nor is a seller's error page, which can echo a secret.
  const kept = { ...failure, data: failure.data && { ...failure.data, response: undefined } };
  const refused = ended({ ...request, given: {}, intent: undefined }, 'refused', kept);
  try {
    store(keeper, refused, failure);
  } catch (unwritable) {
    logFault(unwritable);
  }
  const { phase, kind, status, request_id, from, to, token, amount, amount_wei } = viewOf(keeper, refused);
  const data = { phase, kind, status, request_id, from, to, token, amount, amount_wei, ...failure.data };
  return new LeashError(failure.error, failure.reason, failure.message, data);
}
