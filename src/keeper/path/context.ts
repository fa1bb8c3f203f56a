import type { ChainConfig } from '../../chain/config.ts';
import { NodeError } from '../../chain/node-error.ts';
import { readPrice } from '../../chain/prices.ts';
import { endpointBehind, readBalance, readNonce } from '../../chain/reads.ts';
import type { EvmCall } from '../../chain/simulate.ts';
import type { Request } from '../../ledger/request.ts';
import { larger } from '../../money/amount.ts';
import { toJson } from '../../money/json.ts';
import { lookUp } from '../../money/text.ts';
import type { Address, Token } from '../../money/token.ts';
import type { Call, PlanContext } from '../../protocols/protocol.ts';
import { inFlight } from '../funds.ts';
import type { Keeper } from '../keeper.ts';
import { sealText, unsealText } from '../sealed-text.ts';
import { refusalOf } from './judge.ts';
import { type Rehearsed, rehearse } from './rehearse.ts';
import { type Snapshot, takeSnapshot } from './snapshot.ts';
import { noncesSharingLimit } from './turn.ts';

/** What a protocol plans with, and what only the keeper needs besides. */
export interface Planning extends PlanContext {
  snapshot: Promise<Snapshot>;
  balance(token: Token): Promise<bigint>;
  rehearse(calls: Call[], probes?: EvmCall[]): Promise<Rehearsed>;
}

/** Starts one planning. The snapshot is asked for at once, to travel with the protocol's first reads. */
export function startPlanning(keeper: Keeper, request: Request, chain: ChainConfig): Planning {
  const wallet = request.from as Address;
  const rpc = keeper.rpc(chain);
  const remembered = new Map<string, Promise<unknown>>();
  const once = <T>(key: string, read: () => Promise<T>): Promise<T> => {
    const result = remembered.get(key) ?? read();
    // A read that was started ahead of need may fail with nobody waiting for it.
    result.catch(() => {});
    remembered.set(key, result);
    return result as Promise<T>;
  };
  // Counted before any read, or another account's stream of payments would keep every view out of date.
  const othersNonces = noncesSharingLimit(keeper, request);
  const snapshot = once('snapshot', () => takeSnapshot(keeper, chain, wallet));
  const balance = (token: Token): Promise<bigint> =>
    once(`balance ${token.address}`, () => readBalance(rpc, token, wallet));
  // `--max` leaves just the fee that it was told, and on a rollup a second estimate can be a little higher.
  const atOnePrice = async (calls: Call[], probes: EvmCall[]): Promise<Rehearsed> => {
    const rates = once('rates', async () => (await snapshot).rates);
    const rehearsed = await rehearse({ rpc, chain, wallet, rates }, calls, probes);
    if (rehearsed.failed) return rehearsed;
    const key = `price of ${toJson(calls.map(({ to, data, spareGas }) => [to, data, spareGas]))}`;
    const { fee, costs } = await once(key, async () => rehearsed);
    return { ...rehearsed, fee, costs };
  };
  const { policy, stored } = keeper.settings;

  return {
    chain,
    wallet,
    account: request.account,
    others: stored.accounts.map(({ address }) => address).filter((address) => address !== wallet),
    rpc,
    snapshot,
    balance,
    config: stored.config,
    done: request.steps.map(({ label }) => label),
    earlier: request.terms,
    mayUse: (name) =>
      request.authority !== 'agent' || (lookUp(policy?.chains, chain.name)?.contracts.includes(name) ?? false),
    head: async () => (await snapshot).head,
    async atHead(read) {
      const { block, nonce } = await snapshot;
      const wanted = [{ from: wallet, nonce }, ...othersNonces];
      const shows = wanted.map(async ({ from, nonce }) => (await readNonce(rpc, from, block)) >= nonce);
      const [result, ...shown] = await Promise.all([read(block), ...shows]).catch((thrown) => {
        throw thrown instanceof NodeError && thrown.isMissingBlock ? endpointBehind(chain.name) : thrown;
      });
      if (shown.includes(false)) throw endpointBehind(chain.name);
      return result;
    },
    price: (token) => once(`price ${token.address}`, () => readPrice(rpc, chain, token)),
    preview: request.preview,
    refusal: (facts) => refusalOf(keeper, request, facts),
    seal: (text) => sealText(keeper, text),
    unseal: (sealed) => unsealText(keeper, sealed),
    async available(token) {
      const [vantage, amount] = await Promise.all([snapshot, balance(token)]);
      return larger(amount - (inFlight(keeper, request, vantage, request.seq).get(token.address) ?? 0n), 0n);
    },
    rehearse(calls, probes = []) {
      const key = `rehearse ${toJson(calls)}`;
      const rehearsed = once(probes.length > 0 ? key + toJson(probes) : key, () => atOnePrice(calls, probes));
      // The keeper's own check of these calls has no probes, and can use this one.
      once(key, () => rehearsed);
      return rehearsed;
    },
  };
}
