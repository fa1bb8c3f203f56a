import type { Input } from '../../catalog/operations.ts';
import type { Payment } from '../../catalog/payment.ts';
import type { Result } from '../../catalog/results.ts';
import { localAgent } from '../../catalog/wire.ts';
import { findRequest, listRequests } from '../../ledger/find.ts';
import { type Request, statusOf } from '../../ledger/request.ts';
import { LeashError } from '../../money/errors.ts';
import { quoted } from '../../money/text.ts';
import { type Caller, inMs, type Keeper } from '../keeper.ts';
import { entered } from '../path/claim.ts';
import { isUnderway } from '../record.ts';
import { accountNamed, chainNamed } from '../settings.ts';
import { verdictOn, waitOn } from '../verdict.ts';
import { viewOf } from '../view.ts';

/** An agent finds only its own requests. The owner finds any, where the id is not ambiguous. */
export function requestOf(keeper: Keeper, id: string, { agent, owner }: Caller): Request {
  const own = findRequest(keeper.ledger, agent, id.trim());
  if (own) return own;
  const agents = owner ? [localAgent, 'owner', 'protect', ...keeper.vault.contents.agents.map(({ name }) => name)] : [];
  const [found, another] = agents.flatMap((name) => findRequest(keeper.ledger, name, id.trim()) ?? []);
  if (found && !another) return found;
  const message = found
    ? `Several agents have a request ${quoted(id, 128)}. Name it by its transaction hash.`
    : `No request of yours has the id or hash ${quoted(id, 128)}. \`leash ledger\` lists them.`;
  throw new LeashError('not_found', 'no-such-request', message);
}

export async function paymentStatus(keeper: Keeper, { id }: Input<'payment_status'>, caller: Caller): Promise<Payment> {
  // A client that crashed mid-call must not hear "not found" of a request that is about to be paid.
  await entered(caller.agent, id.trim());
  return viewOf(keeper, requestOf(keeper, id, caller));
}

export async function paymentWait(
  keeper: Keeper,
  { id, wait = 45 }: Input<'payment_wait'>,
  caller: Caller,
): Promise<Payment> {
  await entered(caller.agent, id.trim());
  const { seq } = requestOf(keeper, id, caller);
  const payment = verdictOn(
    keeper,
    await waitOn(keeper, seq, inMs(wait * 1000), (request) => isUnderway(statusOf(request))),
  );
  if (payment.status === 'confirmed') return payment;
  const message = `It is still pending after ${wait} s, and may land at any time. Wait again; do not make it under a new id.`;
  throw new LeashError('outcome_unknown', 'still-pending', message, { ...payment });
}

export function ledgerPage(keeper: Keeper, input: Input<'ledger'>, agent: string | undefined): Result<'ledger'> {
  const { settings } = keeper;
  const chain = input.chain && chainNamed(settings, input.chain).name;
  const account = input.account && accountNamed(settings, input.account).name;
  const { requests, next } = listRequests(keeper.ledger, { ...input, agent, chain, account, limit: input.limit || 20 });
  // What a seller sent is read with `payment status`, not shown to whoever lists the ledger.
  return { requests: requests.map((request) => ({ ...viewOf(keeper, request), response: undefined })), next };
}
