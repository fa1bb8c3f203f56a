import { perhapsPaid, type Request, statusOf, wantsStep } from '../../ledger/request.ts';
import type { Keeper } from '../keeper.ts';
import { logFault } from '../log.ts';
import { sendAuthorization } from '../path/deliver.ts';
import { advance } from '../path/pay.ts';
import { end } from '../record.ts';
import { watch } from './watch.ts';

const expired = {
  error: 'approval_denied',
  reason: 'approval-expired',
  message: 'The owner did not answer in time, so it was not sent. This is final; asking again takes a new request id.',
} as const;
const interrupted = {
  error: 'aborted',
  reason: 'interrupted',
  message: 'The keeper stopped before this was signed, so nothing was sent. Repeat it with the same request id.',
} as const;

/** Ends a request that has waited for the owner too long, and says whether it did. */
export function expireIfDue(keeper: Keeper, request: Request): boolean {
  const due = statusOf(request) === 'awaiting_approval' && Date.now() >= (request.approval?.expiresAtMs ?? 0);
  if (due) end(keeper, request, 'expired', expired);
  return due;
}

function tend(keeper: Keeper, seq: number): void {
  const request = keeper.ledger.unsettledAt(seq);
  try {
    if (!request || expireIfDue(keeper, request)) return;
    if (wantsStep(request)) advance(keeper, seq).catch(logFault);
    if (request.steps.length > 0) watch(keeper, request.chainId).catch(logFault);
  } catch (thrown) {
    logFault(thrown);
  }
}

/** Finishes what the last keeper left in flight, and from then on keeps every unsettled request moving. */
export function startTending(keeper: Keeper): void {
  const { ledger } = keeper;
  const distrusted = ledger.frozen?.cause === 'tamper';
  for (const request of ledger.unsettled()) {
    const unheardOf = request.steps.length === 0 && !request.approval;
    if (request.hold && (unheardOf || distrusted))
      end(keeper, request, 'failed', distrusted ? perhapsPaid : interrupted);
    else if (!request.details.response && !request.steps.at(-1)?.outcome) void sendAuthorization(keeper, request);
  }
  const tendAll = (): void => {
    for (const { seq } of ledger.unsettled()) tend(keeper, seq);
  };
  keeper.on('commit', ({ requests }) => {
    for (const seq of requests.keys()) tend(keeper, seq);
  });
  setInterval(tendAll, 1000);
  tendAll();
}
