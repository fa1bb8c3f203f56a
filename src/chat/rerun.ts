import type { Envelope } from '../catalog/envelope.ts';
import type { Payment } from '../catalog/payment.ts';
import type { Connection } from '../client/connection.ts';
import { normalDecimal } from '../money/amount.ts';
import { isLeashError, LeashError } from '../money/errors.ts';
import { operationOf, refuseAlike } from './alike.ts';
import type { AdmittedCall } from './floor.ts';
import type { Requests } from './turn.ts';
import { isUnderWay, lookUpRequest, verdict } from './verdict.ts';

// A model may word, order or size its calls differently on a second run, so an id for each call cannot make a
// rerun safe. Instead a task numbers its requests without gaps, which lets any rerun read them all back from the
// keeper, and a rerun may not pay a payee, or do a kind of operation, that an earlier run did.

const maxRequests = 1000;

/** A task's requests from number `first` on, up to the first id that is free. */
export async function requestsOf(keeper: Connection, taskId: string, first = 1): Promise<Payment[]> {
  const found: Payment[] = [];
  while (found.length < maxRequests) {
    const payment = await lookUpRequest(keeper, `task-${taskId}-${first + found.length}`);
    if (isLeashError(payment)) throw payment;
    if (payment === 'absent' || payment.status === 'refused') return found;
    found.push(payment);
  }
  throw new LeashError('aborted', 'task-too-long', `This task id has been used for ${maxRequests} requests already.`);
}

const same = (a: unknown, b: unknown): boolean => String(a).toLowerCase() === String(b).toLowerCase();

/** Whether a call plainly asks for this very payment. It needs no preview, which a used-up budget would refuse. */
function asksFor({ name, input }: AdmittedCall, payment: Payment): boolean {
  const [token, other] = name === 'swap' ? [input.from, input.to] : [input.token, input.to ?? input.spender];
  const parties = [payment.to, payment.spender, payment.buy_token, payment.to_name, `@${payment.to_name}`];
  return (
    name === operationOf(payment) &&
    input.amount !== undefined &&
    same(input.chain ?? payment.chain, payment.chain) &&
    (token === undefined ? payment.kind === 'native_transfer' : same(token, payment.token)) &&
    normalDecimal(String(input.amount)) === payment.amount &&
    (other === undefined || parties.some((party) => same(party, other)))
  );
}

/** Names a task's requests, and stands between the model and what `earlier` runs have paid. */
export function taskRequests(keeper: Connection, taskId: string, earlier: Payment[]): Requests {
  const made = earlier.filter(({ status }) => status === 'confirmed' || isUnderWay(status));
  const unmatched = new Set(made);
  let next = earlier.length + 1;
  return {
    async mintId() {
      next += (await requestsOf(keeper, taskId, next)).length;
      return `task-${taskId}-${next}`;
    },
    async instead(admitted): Promise<Envelope<Payment> | undefined> {
      const twin = [...unmatched].find((payment) => asksFor(admitted, payment));
      if (twin) {
        unmatched.delete(twin);
        return verdict(admitted.name, { ...twin, outcome: 'replayed_idempotent' });
      }
      return refuseAlike(keeper, admitted, made, (first) => {
        const message = `Not made, as it could repeat ${first.request_id} from an earlier run of this task (${first.description}). If more is owed, use a new --request-id.`;
        return new LeashError('possible_duplicate', 'paid-by-earlier-run', message);
      });
    },
  };
}
