import type { Details, SellerReply } from '../catalog/payment.ts';
import { type Request, statusOf } from '../ledger/request.ts';
import type { Keeper } from './keeper.ts';
import { Rate } from './rate.ts';
import { sealText, unsealText } from './sealed-text.ts';

/** A seller can echo the secrets of a request, so its reply is sealed as they are. */
interface StoredReply {
  status: number;
  sealed: string;
}

const storedReply = ({ details }: Request): StoredReply | undefined => details.response as StoredReply | undefined;

export const gotGoods = (request: Request): boolean => (storedReply(request)?.status ?? 500) < 300;

export function sealReply(keeper: Keeper, reply: SellerReply): StoredReply {
  return { status: reply.status, sealed: sealText(keeper, JSON.stringify(reply)) };
}

const smallReplyLength = 4096;
const largeFreeReplies = new Rate(200, 0.01);

/** No budget bounds what costs nothing, so past a rate an agent's free replies are cut, or they could fill the disk. */
export function sealFreeReply(keeper: Keeper, agent: string, reply: SellerReply): StoredReply {
  const whole = reply.body.length <= smallReplyLength || largeFreeReplies.take(agent);
  return sealReply(keeper, whole ? reply : { ...reply, body: reply.body.slice(0, smallReplyLength), truncated: true });
}

/** The status says what became of the money. This says what became of the goods. */
function goodsWarning(request: Request): string | undefined {
  if (request.steps.at(-1)?.type !== 'authorization') return undefined;
  const status = statusOf(request);
  if (gotGoods(request)) {
    return status === 'failed' ? 'The seller did deliver, and its reply is here. Do not buy it again.' : undefined;
  }
  if (status === 'failed') return undefined;
  const reply = storedReply(request);
  const answer = reply ? `answered HTTP ${reply.status}` : 'has not answered';
  const money = status === 'confirmed' ? 'It has taken the payment' : 'It can take the payment until that expires';
  return `Nothing was delivered: the seller ${answer}. ${money}. Repeat this with the same request id, which resends the same payment; a new id would pay again.`;
}

export function replyView(keeper: Keeper, request: Request): Pick<Details, 'response'> & { warnings: string[] } {
  const stored = storedReply(request);
  const response: SellerReply | undefined = stored && JSON.parse(unsealText(keeper, stored.sealed));
  const cut = response?.truncated && gotGoods(request) && 'The reply was longer than Leash keeps, and is cut short.';
  return {
    response,
    warnings: [...request.warnings, goodsWarning(request), cut].filter((one) => typeof one === 'string'),
  };
}
