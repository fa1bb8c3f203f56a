import { setTimeout as sleep } from 'node:timers/promises';
import { type ChainConfig, coinOf } from '../../chain/config.ts';
import { endpointBehind } from '../../chain/reads.ts';
import type { Request } from '../../ledger/request.ts';
import { formatAmount, sum } from '../../money/amount.ts';
import { type Failure, isLeashError, LeashError } from '../../money/errors.ts';
import { type Address, isNative, type Quantity, type Token } from '../../money/token.ts';
import { needsUsd } from '../../policy/limits.ts';
import type { Policy } from '../../policy/policy.ts';
import type { Call, Plan } from '../../protocols/protocol.ts';
import { inFlight } from '../funds.ts';
import { inMs, isPast, type Keeper } from '../keeper.ts';
import { includedCount, noncesOf } from '../nonces.ts';
import { chainWithId } from '../settings.ts';
import { type Planning, startPlanning } from './context.ts';
import { faultIn } from './effects.ts';
import { protocolOf } from './order.ts';
import type { Rehearsed } from './rehearse.ts';
import type { Snapshot } from './snapshot.ts';

/** A plan with all that the chain said about it. */
export interface Quote {
  plan: Plan;
  chain: ChainConfig;
  /** The plan's calls that are still to be made. */
  calls: Call[];
  rehearsed: Rehearsed;
  snapshot: Snapshot;
  /** All that the plan takes from the wallet but its fees. */
  outflows: Quantity[];
  /** Of the coin and each token that leaves. */
  balances: Quantity[];
  /** Dollar prices of what is spent and of the coin, where they were wanted and could be had. */
  prices: { spend?: bigint; coin?: bigint };
  /** Why the simulation refuses it. The policy and the balance are asked first, as their answer says more. */
  fault?: Failure;
  /** It is planned again if the policy has changed, or this time has passed, when its turn to be signed comes. */
  policy?: Policy;
  staleAtMs: number;
}

const freshForMs = 15_000;
const waitForLaggardMs = 8000;

async function quoteOnce(keeper: Keeper, request: Request, planning: Planning): Promise<Quote> {
  const { settings } = keeper;
  const { chain } = planning;
  const protocol = protocolOf(request);
  const priced = request.preview || (settings.policy && needsUsd(settings.policy, chain, request.agent));
  const priceOf = (token?: Token): Promise<bigint | undefined> | undefined =>
    priced && token ? planning.price(token) : undefined;

  const coinPrice = request.preview ? priceOf(coinOf(chain)) : undefined;
  // Asked for now, or it would cost a protocol that rehearses by itself one more round trip.
  void planning.balance(coinOf(chain));
  const plan = await protocol.plan(request.intent, planning);
  const calls = plan.calls.filter(({ label }) => !planning.done.includes(label));
  const outflows = plan.authorization ? [plan.authorization] : calls.flatMap((call) => call.outflows ?? []);
  const tokens = new Map([coinOf(chain), ...outflows.map(({ token }) => token)].map((token) => [token.address, token]));
  const [balances, rehearsed, spend, coin, snapshot] = await Promise.all([
    Promise.all([...tokens.values()].map(async (token) => ({ token, amount: await planning.balance(token) }))),
    planning.rehearse(calls),
    priceOf(plan.facts.spend?.token),
    coinPrice,
    planning.snapshot,
  ]);
  const fault = faultIn(calls, rehearsed, planning.wallet, (output) =>
    protocol.explain?.(output, request.intent, chain),
  );
  return {
    plan,
    chain,
    calls,
    rehearsed,
    snapshot,
    outflows,
    balances,
    prices: { spend, coin },
    fault,
    policy: settings.policy,
    staleAtMs: inMs(freshForMs),
  };
}

/** Why the balances, less what is in flight, do not cover a quote. */
export function shortfall(keeper: Keeper, request: Request, quote: Quote): LeashError | undefined {
  const promised = inFlight(keeper, request, quote.snapshot, request.seq);
  for (const { token, amount: balance } of quote.balances.toReversed()) {
    const fee = isNative(token) && !quote.rehearsed.failed ? quote.rehearsed.fee.worstWei : 0n;
    const leaving = quote.outflows.filter((outflow) => outflow.token.address === token.address);
    const needed = fee + sum(leaving.map(({ amount }) => amount));
    const held = promised.get(token.address) ?? 0n;
    if (needed === 0n || balance - held >= needed) continue;
    const purpose = fee === 0n ? '' : fee === needed ? ' for the fee' : ' with the fee';
    const others = held > 0n ? `, of which other requests hold ${formatAmount(held, token)}` : '';
    return new LeashError(
      'insufficient_funds',
      fee === needed ? 'no-gas' : 'insufficient-balance',
      `This needs ${formatAmount(needed, token)}${purpose}, and ${request.account} has ${formatAmount(balance, token)} on ${request.chain}${others}. Deposit to ${request.from as Address}.`,
      { in_flight: held > 0n },
    );
  }
  return undefined;
}

/** Plans and simulates, on a view of the chain that shows what we know has already happened. */
export async function quoteFor(keeper: Keeper, request: Request): Promise<Quote> {
  const deadlineMs = inMs(waitForLaggardMs);
  const tookTurn = protocolOf(request).serial && !request.preview;
  for (let tries = 1; ; tries++) {
    // A reorganisation can put an earlier loan back to pending after this one got its turn. It will land first.
    const included = includedCount(keeper, request, (other) => tookTurn && protocolOf(other).serial);
    const planning = startPlanning(keeper, request, chainWithId(keeper.settings, request.chainId));
    const quote = await quoteOnce(keeper, request, planning).catch(async (thrown) => {
      if (isLeashError(thrown) && thrown.reason === 'endpoint-behind') return undefined;
      // "No allowance" or "no debt" from an old view would have the agent approve twice, or give up.
      if (protocolOf(request).serial && (await planning.snapshot).nonce < included) return undefined;
      throw thrown;
    });
    // A seller has served it for free, and planning again would repeat the request.
    if (quote?.plan.details.response) return quote;
    const short = quote && shortfall(keeper, request, quote);
    // A transfer can do with an old view, since what is in flight is counted; a refusal or a loan cannot.
    const needsLatest = protocolOf(request).serial || short || quote?.fault;
    const seen = Math.max(noncesOf(keeper, request)?.settled ?? 0, needsLatest ? included : 0);
    const behind = !quote || quote.snapshot.nonce < seen;
    // A transaction that landed between two reads is counted twice, so such a shortfall gets a second look.
    if (!behind && (!short?.data?.in_flight || tries > 1)) return quote;
    if (behind && isPast(deadlineMs)) throw endpointBehind(request.chain);
    if (behind) await sleep(Math.min(tries * 100, 500));
  }
}
