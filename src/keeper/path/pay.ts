import { setTimeout as sleep } from 'node:timers/promises';
import type { Payment } from '../../catalog/payment.ts';
import { type Request, wantsStep } from '../../ledger/request.ts';
import { inMs, type Keeper } from '../keeper.ts';
import { logFault } from '../log.ts';
import { defaultWaitSeconds, verdictOn, waitOn } from '../verdict.ts';
import { claim } from './claim.ts';
import { sendAuthorization, withheldBecause } from './deliver.ts';
import { clear, hold } from './hold.ts';
import { judge, refuseRepeat } from './judge.ts';
import type { Order } from './order.ts';
import { previewOf } from './preview.ts';
import { type Quote, quoteFor } from './quote.ts';
import { refuse } from './refuse.ts';
import { resolve, unresolved } from './resolve.ts';
import { send } from './send.ts';
import { giveUpOrRetry } from './setbacks.ts';
import { sign } from './sign.ts';
import { takeTurn } from './turn.ts';

/**
 * The one path for money. Every payment, swap and loan, whoever asks for it, goes through these nine steps.
 * Returns a preview, or a request that is `pending` or `confirmed`; throws any other verdict.
 */
export async function pay(keeper: Keeper, order: Order): Promise<Payment> {
  const waitMs = (order.input.wait ?? defaultWaitSeconds) * 1000;
  const deadlineMs = inMs(waitMs);

  // 1. Claim the request id. A request that holds it already is answered with its present state.
  const claimed = await claim(keeper, order);
  if (claimed.earlier) {
    if (!order.input.broadcast) return verdictOn(keeper, claimed.earlier, 'replayed_idempotent');
    return replay(keeper, claimed.earlier, deadlineMs);
  }

  let request = unresolved(keeper, order);
  let quote: Quote;
  let giveUpTurn = (): void => {};
  try {
    // 2. Resolve names and amounts.
    const resolved = resolve(keeper, request, order);
    request = resolved.request;

    // 3. The policy, with no network.
    judge(keeper, request, resolved.facts);
    if (!order.input.allow_repeat) refuseRepeat(keeper, request);

    // 4. Plan and simulate.
    giveUpTurn = await takeTurn(keeper, request);
    quote = await quoteFor(keeper, request);

    // 5. The policy again, then hold; 6. or hold and ask the owner. Nothing is awaited from here to the commit.
    const cleared = clear(keeper, request, quote);
    if (!order.input.allow_repeat) refuseRepeat(keeper, cleared.request);
    if (request.preview) return previewOf(keeper, cleared, quote);
    request = hold(keeper, cleared, quote);
  } catch (thrown) {
    giveUpTurn();
    throw refuse(keeper, request, thrown);
  } finally {
    claimed.release();
  }

  // 7 and 8 go on even if the caller stops waiting.
  const sent = advance(keeper, request.seq, { quote, giveUpTurn, forReceipt: waitMs > 0 });
  if (waitMs === 0 || quote.plan.authorization) await within(sent, longestSendMs);

  // 9. The watch (../watch) records what the chain does with it.
  return verdictOn(keeper, await waitOn(keeper, request.seq, deadlineMs), 'broadcast');
}

const longestSendMs = 30_000;

/** Nothing is signed for a retry, but a seller that has not delivered is given the same authorisation again. */
async function replay(keeper: Keeper, earlier: Request, deadlineMs: number): Promise<Payment> {
  const withheld = withheldBecause(keeper, earlier);
  await within(sendAuthorization(keeper, earlier), longestSendMs);
  const payment = verdictOn(keeper, await waitOn(keeper, earlier.seq, deadlineMs), 'replayed_idempotent');
  return withheld ? { ...payment, warnings: [...payment.warnings, `It was not resent. ${withheld}`] } : payment;
}

function within(work: Promise<void>, timeoutMs: number): Promise<void> {
  const timer = new AbortController();
  return Promise.race([work, sleep(timeoutMs, undefined, { signal: timer.signal })]).finally(() => timer.abort());
}

/** Requests that are between steps 4 and 7 right now. */
const advancing = new Set<number>();

/**
 * Takes a held request through its next step. It is also how a request goes on by itself: after the owner's yes,
 * after the receipt of an earlier step, and after a restart. Then steps 4 to 6 are done again first.
 */
export async function advance(
  keeper: Keeper,
  seq: number,
  { quote, giveUpTurn, forReceipt = true }: { quote?: Quote; giveUpTurn?: () => void; forReceipt?: boolean } = {},
): Promise<void> {
  if (advancing.has(seq)) return;
  advancing.add(seq);
  const current = (): Request | undefined => {
    const request = keeper.ledger.unsettledAt(seq);
    return request && wantsStep(request) ? request : undefined;
  };
  let signed: Request | undefined;
  try {
    for (let request = current(); request && !signed; request = current()) {
      giveUpTurn ??= await takeTurn(keeper, request);
      if (quote) {
        // 7. Judge it once more, sign, and store the signature before anything else sees it.
        signed = await sign(keeper, request, quote);
        quote = undefined;
      } else {
        quote = await quoteFor(keeper, request);
        // Unless it was cancelled, or an earlier step was reorganised away, while the chain was being read.
        const unchanged = current();
        if (unchanged) hold(keeper, clear(keeper, unchanged, quote), quote);
      }
    }
  } catch (thrown) {
    logFault(thrown);
    giveUpOrRetry(keeper, seq, thrown);
  } finally {
    advancing.delete(seq);
    giveUpTurn?.();
  }
  // 8. Send. From here on no error is the caller's: the same bytes are sent until the chain settles the matter.
  if (signed) await send(keeper, signed, forReceipt);
}
