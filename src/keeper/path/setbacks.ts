import { wantsStep } from '../../ledger/request.ts';
import { toFailure } from '../../money/errors.ts';
import { inMs, isPast, type Keeper } from '../keeper.ts';
import { logFault } from '../log.ts';
import { end } from '../record.ts';

/** An endpoint or a disk that is failing gets this long to recover. */
const outageMs = 600_000;
/** Right after a step's receipt, a node may still simulate on the state before it. */
const lagMs = 10_000;

const firstSetbacks = new Map<string, number>();

/** Decides what becomes of a held request whose next step could not be signed. A retry is the watch's to start. */
export function giveUpOrRetry(keeper: Keeper, seq: number, thrown: unknown): void {
  const request = keeper.ledger.unsettledAt(seq);
  if (!request || !wantsStep(request)) return;
  const failure = toFailure(thrown);
  const started = request.steps.length > 0;
  const outage = failure.error === 'rpc_error' || failure.reason === 'ledger-unwritable';
  const lag = started && ['simulation_reverted', 'insufficient_allowance', 'no_route'].includes(failure.error);

  const key = `${seq} ${request.steps.length} ${request.approval?.id}`;
  if (firstSetbacks.size > 10_000) firstSetbacks.clear();
  const sinceMs = firstSetbacks.get(key) ?? inMs(0);
  firstSetbacks.set(key, sinceMs);
  if (!isPast(sinceMs + (outage ? outageMs : lag ? lagMs : 0))) return;

  // Its id is spent once it has reached the owner or the signer, so "repeat with the same id" would mislead.
  const spent = started || request.approval;
  const message = spent ? `${failure.message} This request has ended; a new attempt takes a new id.` : failure.message;
  try {
    end(keeper, request, spent ? 'failed' : 'refused', { ...failure, message });
  } catch (unwritable) {
    logFault(unwritable);
  }
}
