import type { Details } from '../../catalog/payment.ts';
import { broadcast } from '../../chain/broadcast.ts';
import { readReceipt } from '../../chain/reads.ts';
import { requestAt } from '../../ledger/find.ts';
import type { AuthorizationStep, Request, TransactionStep } from '../../ledger/request.ts';
import type { Hex } from '../../money/token.ts';
import type { Keeper } from '../keeper.ts';
import { logFault } from '../log.ts';
import { record } from '../record.ts';
import { unsealText } from '../sealed-text.ts';
import { chainWithId } from '../settings.ts';
import { recordReceipt } from '../watch/outcome.ts';
import { protocolOf } from './order.ts';

/** When each unsettled transaction last went out, and whether a node found its fee too low. */
export const lastSent = new Map<Hex, { atMs: number; underpriced: boolean }>();

export async function sendTransaction(
  keeper: Keeper,
  request: Request,
  step: TransactionStep,
  forReceipt: boolean,
): Promise<void> {
  const attempt = step.attempts.at(-1);
  if (!attempt?.raw) return;
  const rpc = keeper.rpc(chainWithId(keeper.settings, request.chainId));
  const sending = { atMs: performance.now(), underpriced: false };
  lastSent.set(attempt.hash, sending);
  const sent = await broadcast(rpc, attempt.raw, attempt.hash, forReceipt);
  sending.underpriced = sent === 'underpriced';
  const receipt = typeof sent === 'object' ? sent : forReceipt ? await readReceipt(rpc, attempt.hash) : undefined;
  if (receipt) keeper.ledger.commit((batch) => recordReceipt(keeper, batch, request.seq, receipt));
}

const deliveries = new Map<number, Promise<void>>();

const gotGoods = ({ details }: Request): boolean => ((details as Details).response?.status ?? 500) < 300;

async function deliver(keeper: Keeper, request: Request, step: AuthorizationStep): Promise<void> {
  const report = await protocolOf(request).deliver?.(request.intent, step.authorization, (text) =>
    unsealText(keeper, text),
  );
  const now = requestAt(keeper.ledger, request.seq);
  const next = { ...now, details: { ...now.details, ...report?.details }, warnings: report?.warnings ?? [] };
  const http_status = report?.details?.response?.status;
  keeper.ledger.commit((batch) => record(batch, next, 'delivered', { http_status }));
}

/** Gives a stored authorisation to its seller, unless it has already bought the goods or can no longer. */
export function sendAuthorization(keeper: Keeper, request: Request): Promise<void> {
  const step = request.steps.at(-1);
  if (step?.type !== 'authorization' || step.outcome?.status === 'lost' || gotGoods(request)) return Promise.resolve();
  const delivery =
    deliveries.get(request.seq) ??
    deliver(keeper, request, step)
      .catch(logFault)
      .finally(() => deliveries.delete(request.seq));
  deliveries.set(request.seq, delivery);
  return delivery;
}

/** Releases a request's stored step. It never throws: whatever goes wrong now, the watch takes it from here. */
export async function send(keeper: Keeper, request: Request, forReceipt: boolean): Promise<void> {
  const step = request.steps.at(-1);
  if (step?.type === 'transaction') await sendTransaction(keeper, request, step, forReceipt).catch(logFault);
  else await sendAuthorization(keeper, request);
}
