import { randomBytes } from 'node:crypto';
import { usdValue } from '../../chain/prices.ts';
import { feeBucket } from '../../ledger/charges.ts';
import type { Charge, Hold, Outflow, Request } from '../../ledger/request.ts';
import { formatUsd } from '../../money/amount.ts';
import { LeashError, raise } from '../../money/errors.ts';
import type { Facts } from '../../money/facts.ts';
import type { Quantity } from '../../money/token.ts';
import { questions } from '../../policy/rules.ts';
import type { Fee } from '../../protocols/protocol.ts';
import type { Keeper } from '../keeper.ts';
import { noncesOf } from '../nonces.ts';
import { Rate } from '../rate.ts';
import { ended, record } from '../record.ts';
import { sealFreeReply } from '../replies.ts';
import { worstFeeOf } from '../view.ts';
import { judge } from './judge.ts';
import { doubtfulDebtUsd, refuseUndecidedPosition } from './loans.ts';
import { type Quote, shortfall } from './quote.ts';
import { described } from './resolve.ts';

const maxWaitingPerAgent = 50;
const maxPendingPerAgent = 1000;

export const asOutflows = (quantities: Quantity[] = []): Outflow[] =>
  quantities.map(({ token, amount }) => ({ token: token.address, amount }));

function spendUsdOf({ plan: { facts }, prices, chain }: Quote): bigint | undefined {
  return facts.spend && prices.spend && !chain.testnet ? usdValue(facts.spend, prices.spend) : undefined;
}

/** What the plan's last step charges to the budgets, fees aside. */
export function chargesOf(request: Request, quote: Quote): Charge[] {
  const { spend } = quote.plan.facts;
  if (!spend || request.authority !== 'agent') return [];
  const usd = spendUsdOf(quote);
  return [
    { bucket: spend.token.address, amount: spend.amount },
    ...(usd ? [{ bucket: 'usd' as const, amount: usd }] : []),
  ];
}

export function holdOf(request: Request, charges: Charge[], outflows: Quantity[], fee: Fee): Hold {
  const fees = request.authority === 'owner' ? [] : [{ bucket: feeBucket(request), amount: fee.worstWei }];
  return {
    charges: [...charges, ...fees],
    outflows: asOutflows(outflows),
    expectedFeeWei: fee.expectedWei,
    worstFeeWei: fee.worstWei,
  };
}

export function factsOf(keeper: Keeper, request: Request, quote: Quote): Facts {
  const { facts } = quote.plan;
  const feeWei = worstFeeOf({ ...request, hold: undefined }) + quote.rehearsed.fee.worstWei;
  return {
    ...facts,
    loan: facts.loan && { ...facts.loan, doubtfulUsd: doubtfulDebtUsd(keeper, request) },
    spendUsd: facts.spend && (spendUsdOf(quote) ?? 'unknown'),
    feeWei: quote.rehearsed.failed ? undefined : feeWei,
  };
}

/** How a new plan is worse than the one before it. */
function worsening(request: Request, { plan: { terms }, rehearsed }: Quote): string | undefined {
  const { terms: before, approval } = request;
  if (before?.receive !== undefined && (terms.receive ?? 0n) < before.receive) return 'The price has moved against it.';
  if (!approval) return undefined;
  if ((terms.pay ?? 0n) > (before?.pay ?? 0n)) return 'The amount has grown since you agreed.';
  return rehearsed.fee.expectedWei > approval.worstFeeWei
    ? 'The fee has risen past the most that you were shown.'
    : undefined;
}

/** Were such a transaction dropped, it would leave a gap below our nonces that nothing of ours could fill. */
function refuseBehindOutsiders(keeper: Keeper, request: Request, { calls, snapshot }: Quote): void {
  if (calls.length === 0 || snapshot.pooled === 0 || noncesOf(keeper, request)) return;
  const message = `${request.account} has a transaction from another wallet waiting on ${request.chain}. Repeat this, with the same id, once that has landed or been dropped.`;
  throw new LeashError('rpc_error', 'account-busy', message);
}

export interface Cleared {
  /** With its hold, not yet saved. */
  request: Request;
  /** Why the owner has to be asked, if they do. */
  questions: string[];
}

/** Judges a quote by the policy, the balance and the simulation. It does no I/O, so nothing can come between. */
export function clear(keeper: Keeper, request: Request, quote: Quote): Cleared {
  const { plan, snapshot, rehearsed } = quote;
  const matter = judge(keeper, request, factsOf(keeper, request, quote), { chainTimeMs: snapshot.head.timeMs });
  const short = shortfall(keeper, request, quote);
  if (short) throw short;
  if (quote.fault) raise(quote.fault);
  refuseBehindOutsiders(keeper, request, quote);
  if (plan.facts.loan) refuseUndecidedPosition(keeper, request);
  const worse = worsening(request, quote);
  if (worse && !request.approval) {
    throw new LeashError(
      'aborted',
      'price-moved',
      'The price fell below the minimum before it could be signed. Ask for it again under a new id.',
    );
  }

  const usd = spendUsdOf(quote);
  const details = { ...plan.details, response: undefined, amount_usd: usd === undefined ? undefined : formatUsd(usd) };
  const warnings = [...new Set([...request.warnings, ...(plan.warnings ?? [])])];
  const hold = holdOf(request, chargesOf(request, quote), quote.outflows, rehearsed.fee);
  const asked = matter && request.authority === 'agent' ? questions(matter) : [];
  return {
    request: { ...described(request, { ...plan, details }), warnings, terms: plan.terms, hold },
    questions: request.approval ? (worse ? [worse] : []) : asked,
  };
}

function refuseBacklog(keeper: Keeper, { agent }: Request, asking: boolean): void {
  const queue = asking
    ? keeper.ledger.unsettled().filter(({ approval, hold }) => approval && hold)
    : [...keeper.ledger.pending.values()];
  if (queue.filter((other) => other.agent === agent).length < (asking ? maxWaitingPerAgent : maxPendingPerAgent))
    return;
  const message = `Too many of this agent's requests are ${asking ? 'waiting for the owner' : 'pending'}. Repeat this one, with the same id, once some have finished.`;
  throw new LeashError('policy_block', 'too-many-requests', message);
}

const freeRows = new Rate(100, 0.1);
const freeReplies = new Rate(1000, 0.5);

/** No budget bounds a request that ends unsigned, so a loop of them could fill the disk. */
function refuseFlood({ seq, agent, authority }: Request, rate = freeRows): void {
  if (seq !== 0 || authority !== 'agent' || rate.take(agent)) return;
  const message =
    'This agent has made too many requests that need the owner or change nothing. Repeat this one later, with the same id.';
  throw new LeashError('policy_block', 'too-many-requests', message);
}

/** Saves a cleared request: held for signing, or held and waiting for the owner. */
export function hold(keeper: Keeper, { request, questions: reasons }: Cleared, { plan, calls }: Quote): Request {
  const { description, operation, authority } = request;
  const save = (next: Request, event: string, data = {}): Request =>
    keeper.ledger.commit((batch) => record(batch, next, event, { operation, description, authority, ...data }), {
      synced: event !== 'held',
    });
  // A free resource, or a step that is no longer needed.
  if (calls.length === 0 && !plan.authorization) {
    refuseFlood(request, plan.details.response ? freeReplies : freeRows);
    const response = plan.details.response && sealFreeReply(keeper, request.agent, plan.details.response);
    return save(ended({ ...request, details: { ...request.details, response } }, 'confirmed'), 'nothing_to_pay');
  }
  if (request.seq === 0) refuseBacklog(keeper, request, reasons.length > 0);
  if (reasons.length === 0) return save(request, 'held');

  refuseFlood(request);
  const askedAtMs = Date.now();
  const expiresAtMs = askedAtMs + (keeper.settings.policy?.approvalTimeoutMs ?? 0);
  // A new id for every question, so that a yes to the old terms cannot answer the new.
  const approval = {
    id: randomBytes(5).toString('hex'),
    reasons,
    askedAtMs,
    expiresAtMs,
    worstFeeWei: worstFeeOf(request),
  };
  return save({ ...request, approval }, 'awaiting_approval', {
    approval_id: approval.id,
    reasons,
    expires_at: new Date(expiresAtMs),
  });
}
