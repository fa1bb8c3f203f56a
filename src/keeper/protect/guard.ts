import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ChainConfig, findToken } from '../../chain/config.ts';
import { Views } from '../../chain/multicall.ts';
import { quantity } from '../../chain/reads.ts';
import type { Request } from '../../ledger/request.ts';
import { formatUnits, smaller } from '../../money/amount.ts';
import { toFailure } from '../../money/errors.ts';
import type { Address } from '../../money/token.ts';
import { formatHealth } from '../../protocols/aave/health.ts';
import { poolOf } from '../../protocols/aave/pool.ts';
import { readTotals } from '../../protocols/aave/position.ts';
import { nextRepayment } from '../../protocols/aave/rescue.ts';
import { readRisk } from '../../protocols/aave/risk.ts';
import type { ProtectOrder } from '../../vault/contents.ts';
import { readAssets } from '../holdings.ts';
import { inMs, isPast, type Keeper } from '../keeper.ts';
import { logFault } from '../log.ts';
import { includedCount, sameLane } from '../nonces.ts';
import { pay } from '../path/pay.ts';
import { stepInFlight } from '../path/replace.ts';
import { accountNamed, chainNamed } from '../settings.ts';
import { alertOwner, episodeOf, setEpisode } from './episode.ts';
import { lacking, orderFor, parseHealth } from './status.ts';

const shortestPauseMs = 500;
const afterFailureMs = 5000;
/** An endpoint that is silent, or a repayment that is stuck, for this long is worth waking the owner for. */
const blindForMs = 60_000;

interface Post {
  order: ProtectOrder;
  chain: ChainConfig;
  lane: { chainId: number; from: Address };
}

/**
 * Looks closely, at one block, and repays. A dip is never repaid twice: nothing starts while a repayment is
 * pending or the endpoint has yet to show it, and the money path looks at the health factor again before signing.
 */
async function rescue(
  keeper: Keeper,
  { order, chain, lane }: Post,
  trigger: bigint,
  { block, included }: { block: number; included: number },
): Promise<void> {
  const assets = await readAssets(keeper, chain, lane.from, block);
  const { position, funds, nonce } = assets;
  if (!position || nonce < included || position.healthFactor >= trigger) return;
  const risk = await readRisk(keeper.rpc(chain), position, undefined, block);
  if (JSON.stringify(orderFor(keeper, order.chain, order.account)) !== JSON.stringify(order)) return;
  const next = nextRepayment(risk, funds, parseHealth(order.target));
  const token = next && findToken(chain, next.asset);
  setEpisode(keeper, lane, { told: episodeOf(keeper, lane).told, unfinished: (next && !next.suffices) || undefined });
  if (!token) {
    const state = `${order.account}'s health factor on ${chain.name} is ${formatHealth(position.healthFactor)}`;
    const message = `${state}. To lift it to ${order.target}, deposit ${lacking(order, chain, assets)} to ${lane.from}.`;
    return alertOwner(keeper, lane, order, 'protect_unfunded', message);
  }
  const repayment = { token: token.address, amount: formatUnits(next.amount, token.decimals), while_below: trigger };
  const delivery = { approve: true, broadcast: true, request_id: `protect-${randomUUID()}` };
  await pay(keeper, {
    agent: 'protect',
    authority: 'protect',
    operation: 'aave_repay',
    input: { chain: order.chain, account: order.account, ...repayment, ...delivery },
  });
}

function alertIfStuck(keeper: Keeper, { order, chain, lane }: Post, repayment: Request, block: number): void {
  const step = stepInFlight(repayment);
  if (!step || (block - step.signedAtBlock) * chain.blockTimeMs < blindForMs) return;
  const fix = `leash tx speedup ${repayment.requestId} --policy-bypass --broadcast`;
  const message = `The repayment of ${order.account}'s loan on ${chain.name} is still in no block. \`${fix}\` raises its fee.`;
  alertOwner(keeper, lane, order, 'protect_failed', message);
}

async function look(keeper: Keeper, post: Post): Promise<void> {
  const { order, chain, lane } = post;
  const pending = [...keeper.ledger.pending.values()];
  const repayment = pending.find((request) => request.authority === 'protect' && sameLane(request, lane));
  // Counted before the reads, or a stream of payments would keep every view out of date.
  const included = includedCount(keeper, lane);
  const rpc = keeper.rpc(chain);
  const [head, { healthFactor }] = await Promise.all([
    rpc.read('eth_blockNumber'),
    readTotals(new Views(rpc), poolOf(chain), lane.from),
  ]);
  const block = Number(quantity(head, 'block number'));
  if (repayment) return alertIfStuck(keeper, post, repayment, block);
  const [below, target] = [parseHealth(order.below), parseHealth(order.target)];
  const trigger = episodeOf(keeper, lane).unfinished ? target : below;
  if (healthFactor < trigger) await rescue(keeper, post, trigger, { block, included });
  // A health factor that hovers at the trigger is one episode, not many.
  else if (healthFactor >= smaller(target, (below * 105n) / 100n)) setEpisode(keeper, lane, {});
}

/** Looks twice a block, for as long as the order stands. */
async function guard(keeper: Keeper, chainName: string, account: string): Promise<void> {
  let blindAtMs = inMs(blindForMs);
  for (let order = orderFor(keeper, chainName, account); order; order = orderFor(keeper, chainName, account)) {
    const chain = chainNamed(keeper.settings, chainName);
    const lane = { chainId: chain.id, from: accountNamed(keeper.settings, account).address };
    let pauseMs = Math.max(chain.blockTimeMs / 2, shortestPauseMs);
    try {
      await look(keeper, { order, chain, lane });
      blindAtMs = inMs(blindForMs);
    } catch (thrown) {
      logFault(thrown);
      const { error, reason, message } = toFailure(thrown);
      const passing = reason === 'no-longer-needed' || (error === 'rpc_error' && !isPast(blindAtMs));
      if (!passing) {
        const alert = error === 'insufficient_funds' ? 'protect_unfunded' : 'protect_failed';
        const what = `\`aave protect\` cannot guard ${account}'s loan on ${chainName}. ${message}`;
        alertOwner(keeper, lane, order, alert, what);
        pauseMs = afterFailureMs;
      }
    }
    await sleep(pauseMs);
  }
}

const guarding = new Set<string>();

/** Watches every order that is not watched yet. With no order there is no timer and no call. */
export function startGuards(keeper: Keeper): void {
  for (const { chain, account } of keeper.vault.contents.protect) {
    const key = `${chain} ${account}`;
    if (guarding.has(key)) continue;
    guarding.add(key);
    guard(keeper, chain, account)
      .catch(logFault)
      .finally(() => guarding.delete(key));
  }
}
