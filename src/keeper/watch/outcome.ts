import type { Details } from '../../catalog/payment.ts';
import type { Receipt } from '../../chain/reads.ts';
import type { Batch } from '../../ledger/batch.ts';
import { type Outcome, type Request, type Step, statusOf } from '../../ledger/request.ts';
import type { Address } from '../../money/token.ts';
import type { Report } from '../../protocols/protocol.ts';
import type { Keeper } from '../keeper.ts';
import { logFault } from '../log.ts';
import { protocolOf } from '../path/order.ts';
import { lastSent } from '../path/send.ts';
import { ended, record } from '../record.ts';
import { chainWithId } from '../settings.ts';
import { failureOfStep } from '../view.ts';

/** A request as it stands in this batch, since the chain is read between looking at a request and changing it. */
function latest(keeper: Keeper, batch: Batch, seq: number): Request | undefined {
  const request = batch.requests.get(seq)?.value ?? keeper.ledger.unsettledAt(seq);
  return request?.settled ? undefined : request;
}

/** Sets what the chain shows of a step, or with `undefined` takes it back. A final outcome never changes. */
export function recordOutcome(
  keeper: Keeper,
  batch: Batch,
  seq: number,
  index: number,
  outcome: Outcome | undefined,
  report: Report = {},
): void {
  const request = latest(keeper, batch, seq);
  const before = request?.steps[index];
  if (!request || !before || before.outcome?.finalAtMs !== undefined) return;
  const step: Step = { ...before, outcome };
  const taken =
    outcome?.status === 'confirmed' || !step.last
      ? {}
      : { debited: undefined, debited_wei: undefined, received: undefined, received_wei: undefined };
  let next: Request = {
    ...request,
    steps: request.steps.with(index, step),
    details: { ...request.details, ...taken, ...report.details },
    warnings: [...new Set([...request.warnings, ...(report.warnings ?? [])])],
  };
  // Once an agent has been told that a request failed, no reorganisation may set it going again.
  const failure = step.last ? undefined : failureOfStep(step);
  if (failure) next = ended(next, statusOf({ ...next, steps: [{ ...step, last: true }] }), failure);
  const event = outcome?.finalAtMs !== undefined ? 'settled' : outcome ? 'included' : 'reorganised';
  record(batch, next, event, {
    step: step.label,
    tx_hash: outcome?.hash,
    block: outcome?.block,
    fee_wei: outcome?.feeWei,
  });
  if (step.type === 'transaction') for (const { hash } of step.attempts) lastSent.delete(hash);
}

/** A fault in reading the logs must not hide that the money moved. */
function reportOn(keeper: Keeper, request: Request, { logs }: Receipt): Report | undefined {
  try {
    const chain = chainWithId(keeper.settings, request.chainId);
    return protocolOf(request).report?.(request.intent, {
      logs,
      chain,
      wallet: request.from as Address,
      details: request.details as Details,
    });
  } catch (thrown) {
    logFault(thrown);
    return { warnings: ['It is confirmed, but its logs could not be read. Check the balances; do not pay again.'] };
  }
}

export const isRecorded = ({ hash, block, blockHash }: Receipt, outcome?: Outcome): boolean =>
  outcome?.hash === hash && outcome.block === block && outcome.blockHash === blockHash;

export function recordReceipt(keeper: Keeper, batch: Batch, seq: number, receipt: Receipt): void {
  const request = latest(keeper, batch, seq);
  for (const [index, step] of request?.steps.entries() ?? []) {
    const attempt = step.type === 'transaction' ? step.attempts.find(({ hash }) => hash === receipt.hash) : undefined;
    if (!request || !attempt || isRecorded(receipt, step.outcome)) continue;
    const status = attempt.cancels ? 'cancelled' : receipt.ok ? 'confirmed' : 'reverted';
    const feeWei = receipt.gasUsed * (receipt.gasPrice ?? attempt.maxFee) + receipt.l1FeeWei + attempt.operatorFeeWei;
    const { hash, block, blockHash, gasUsed } = receipt;
    const report = status === 'confirmed' && step.last ? reportOn(keeper, request, receipt) : undefined;
    recordOutcome(
      keeper,
      batch,
      seq,
      index,
      { status, hash, block, blockHash, gasUsed, feeWei, seenAtMs: Date.now() },
      report,
    );
  }
}
