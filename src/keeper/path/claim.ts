import { deliveryFields, type Operation, operations } from '../../catalog/operations.ts';
import { claimant } from '../../ledger/find.ts';
import type { Request } from '../../ledger/request.ts';
import { normalDecimal } from '../../money/amount.ts';
import { invalid, LeashError } from '../../money/errors.ts';
import { inert, lookUp, quoted } from '../../money/text.ts';
import { note } from '../audit.ts';
import type { Keeper } from '../keeper.ts';
import { viewOf } from '../view.ts';
import type { Order } from './order.ts';

/** These say how, not what, so a retry may change them. */
const notCompared = new Set([...Object.keys(deliveryFields), 'allow_repeat', 'approve']);
/** Saying one of these is the same as saying nothing. */
const defaults: Record<string, string> = { slippage_bps: '50', via: 'auto', method: 'get' };
const caseMatters = new Set(['memo', 'url', 'body', 'headers']);

/** The request in one spelling, but with names such as `@alice` unresolved, since what they mean can change. */
export function asGiven(keeper: Keeper, { operation, input }: Order): Record<string, string> {
  const given: Record<string, string> = {};
  for (const [name, field] of Object.entries((operations[operation] as Operation).fields)) {
    const value = input[name];
    // The CLI lowers a price ceiling to the price that a person saw, and their retry must still match.
    if (name === 'max' && field.type === 'amount') continue;
    if (notCompared.has(name) || value === undefined || value === false || String(value) === '') continue;
    const typed = Array.isArray(value) ? JSON.stringify(value) : String(value).trim();
    const text =
      field.type === 'amount' ? (normalDecimal(typed) ?? typed) : caseMatters.has(name) ? typed : typed.toLowerCase();
    const hidden = field.secret || name === 'url' || name === 'body';
    if (text !== defaults[name]) given[name] = hidden ? keeper.ledger.seal.request(`given ${text}`) : text;
  }
  return given;
}

/** The first field in which a request differs from the one that holds its id. */
function firstDifference(keeper: Keeper, earlier: Request, order: Order): string | undefined {
  if (earlier.operation !== order.operation) return 'operation';
  const given = asGiven(keeper, order);
  const { stored, chains } = keeper.settings;
  const coin = lookUp(chains, earlier.chain)?.coin;
  // Naming a default is the same as leaving it out.
  const then: Record<string, string | undefined> = { chain: earlier.chain, account: earlier.account, token: coin };
  const now: typeof then = {
    chain: stored.config['default-chain'],
    account: stored.config['default-account'],
    token: coin,
  };
  return Object.keys({ ...earlier.given, ...given }).find(
    (name) => (earlier.given[name] ?? then[name]?.toLowerCase()) !== (given[name] ?? now[name]?.toLowerCase()),
  );
}

/** The id of a write, which it must have unless it is a preview. */
export function requestIdOf({ request_id: id, broadcast }: Order['input']): string | undefined {
  if (id !== undefined && id.trim() !== '' && inert(id, 128) !== id) {
    throw invalid('bad-request-id', 'A request id is plain text on one line, with no space at either end.');
  }
  if (id?.trim() || !broadcast) return id?.trim() || undefined;
  const advice = 'Choose one for this purchase, such as inv-17, and give the same one on every retry.';
  throw new LeashError('missing_request_id', 'missing-request-id', `A broadcast needs a request id. ${advice}`);
}

/** Ids whose request has come in but is not in the ledger yet. */
const entering = new Map<string, Promise<void>>();

/** Waits until a request that has just come in under this id is in the ledger, or has been turned away. */
export async function entered(agent: string, id: string): Promise<void> {
  await entering.get(`${agent} ${id}`);
}

export type Claim = { earlier: Request } | { earlier?: undefined; release(): void };

/** Finds the request that holds this id, or else keeps the id until `release`. A concurrent twin waits here. */
export async function claim(keeper: Keeper, order: Order): Promise<Claim> {
  const id = requestIdOf(order.input);
  if (id === undefined) return { release: () => {} };
  const key = `${order.agent} ${id}`;
  while (entering.has(key)) await entering.get(key);

  const earlier = claimant(keeper.ledger, order.agent, id);
  if (earlier) {
    const field = firstDifference(keeper, earlier, order);
    note(keeper, field ? 'mismatch' : 'replayed', earlier, { request: earlier.seq, request_id: id, field });
    if (!field) return { earlier };
    const { description, status } = viewOf(keeper, earlier);
    const message = `Request id ${quoted(id, 128)} was used with another ${field}, for "${description}" (${status}). To retry that, repeat it exactly; a new purchase takes a new id.`;
    throw new LeashError('idempotency_mismatch', `different-${field}`, message, {
      field,
      request_id: id,
      first_status: status,
    });
  }

  let release = (): void => {};
  entering.set(
    key,
    new Promise((resolve) => {
      release = () => {
        entering.delete(key);
        resolve();
      };
    }),
  );
  return { release };
}
