import { requestAt } from '../../ledger/find.ts';
import type { AuthorizationStep, Request } from '../../ledger/request.ts';
import type { Keeper } from '../keeper.ts';
import { logFault } from '../log.ts';
import { record } from '../record.ts';
import { gotGoods, sealReply } from '../replies.ts';
import { unsealText } from '../sealed-text.ts';
import { chainWithId } from '../settings.ts';
import { lookNow } from '../watch/watch.ts';
import { refusalOf } from './judge.ts';
import { protocolOf } from './order.ts';

const deliveries = new Map<number, Promise<void>>();

export const isDelivering = (seq: number): boolean => deliveries.has(seq);

/** The authorisation, unless it has already bought the goods or can no longer. */
function undelivered(request: Request): AuthorizationStep | undefined {
  const step = request.steps.at(-1);
  return step?.type === 'authorization' && step.outcome?.status !== 'lost' && !gotGoods(request) ? step : undefined;
}

/** Why a stored authorisation is not sent again now: a freeze, say, or a seller that is no longer listed. */
export function withheldBecause(keeper: Keeper, request: Request): string | undefined {
  const step = undelivered(request);
  if (!step) return undefined;
  const { x402 } = protocolOf(request).outline(request.intent, chainWithId(keeper.settings, request.chainId)).facts;
  return refusalOf(keeper, request, { x402: x402 && { ...x402, payTo: step.authorization.to } })?.message;
}

async function deliver(keeper: Keeper, request: Request, { authorization }: AuthorizationStep): Promise<void> {
  if (withheldBecause(keeper, request)) return;
  const reply = await protocolOf(request).deliver?.(request.intent, authorization, (text) => unsealText(keeper, text));
  const now = requestAt(keeper.ledger, request.seq);
  const next = reply ? { ...now, details: { ...now.details, response: sealReply(keeper, reply) } } : now;
  keeper.ledger.commit((batch) => record(batch, next, 'delivered', { http_status: reply?.status }));
  // A seller settles before it answers, so the caller need not wait for the watch's next round.
  lookNow(keeper, next).catch(logFault);
}

/** Gives a stored authorisation to its seller and stores the reply. It never throws, and a second call joins the first. */
export function sendAuthorization(keeper: Keeper, request: Request): Promise<void> {
  const step = undelivered(request);
  if (!step) return Promise.resolve();
  const delivery =
    deliveries.get(request.seq) ??
    deliver(keeper, request, step)
      .catch(logFault)
      .finally(() => {
        deliveries.delete(request.seq);
        keeper.wake();
      });
  deliveries.set(request.seq, delivery);
  return delivery;
}
