import type { ChainConfig } from '../../chain/config.ts';
import { balanceOfData } from '../../chain/erc20.ts';
import { type FeeRates, operatorFee, type RollupFee, readRollupFee, worstFee } from '../../chain/fees.ts';
import type { Rpc } from '../../chain/rpc.ts';
import { type CallResult, canTrace, type EvmCall, estimateGas, runCall, trace } from '../../chain/simulate.ts';
import { larger, sum } from '../../money/amount.ts';
import { type Address, type Hex, isNative } from '../../money/token.ts';
import type { Call, Fee, Rehearsal } from '../../protocols/protocol.ts';

export interface Cost extends Fee {
  gasLimit: bigint;
  operatorFeeWei: bigint;
}

export interface Rehearsed extends Rehearsal {
  /** One per call. */
  costs: Cost[];
  /** What each call that was tried returned. */
  outputs: Hex[];
  /** How the wallet's balance of each planned ERC-20 changed, by the token's own account. */
  changes: Map<Address, bigint>;
}

const plainTransferGas = 21_000n;
const unknownGas = 300_000n;

export function costOf(gas: bigint, call: Pick<Call, 'data' | 'spareGas'>, rates: FeeRates, rollup: RollupFee): Cost {
  // The state moves on between estimate and inclusion: a storage slot that has become empty costs 20,000 more.
  const exact = gas === plainTransferGas && call.data === '0x';
  const gasLimit = exact ? gas : (gas * 6n) / 5n + 20_000n + (call.spareGas ?? 0n);
  const operatorFeeWei = operatorFee(rollup, gasLimit);
  return {
    gasLimit,
    operatorFeeWei,
    expectedWei: gas * rates.expected + rollup.l1Wei + operatorFeeWei,
    worstWei: worstFee(gasLimit, rates.maxFee, rollup),
  };
}

function balanceChanges(tokens: Address[], before: CallResult[], after: CallResult[]): Map<Address, bigint> {
  const read = (result?: CallResult): bigint | undefined =>
    result?.ok && result.output.length >= 66 ? BigInt(result.output.slice(0, 66)) : undefined;
  const changes = new Map<Address, bigint>();
  for (const [index, token] of tokens.entries()) {
    const [was, is] = [read(before[index]), read(after[index])];
    if (was !== undefined && is !== undefined) changes.set(token, is - was);
  }
  return changes;
}

/** Simulates and prices calls in one round trip. */
export async function rehearse(
  { rpc, chain, wallet, rates }: { rpc: Rpc; chain: ChainConfig; wallet: Address; rates: Promise<FeeRates> },
  calls: Call[],
  probes: EvmCall[] = [],
): Promise<Rehearsed> {
  const [first] = calls;
  if (!first) return { fee: { expectedWei: 0n, worstWei: 0n }, costs: [], outputs: [], changes: new Map() };
  const planned = calls.flatMap(({ outflows = [], inflows = [] }) => [...outflows, ...inflows]);
  const tokens = [...new Set(planned.filter(({ token }) => !isNative(token)).map(({ token }) => token.address))];
  const balances = tokens.map((to) => ({ to, data: balanceOfData(wallet) }));
  const tracing = canTrace(rpc);
  const [traced, tried, estimate, rollups, prices] = await Promise.all([
    tracing ? trace(rpc, wallet, [...balances, ...calls, ...balances, ...probes]) : undefined,
    tracing ? undefined : runCall(rpc, wallet, first),
    estimateGas(rpc, wallet, first),
    Promise.all(calls.map(({ data }) => readRollupFee(rpc, chain, data))),
    rates,
  ]);

  const before = traced?.splice(0, tokens.length) ?? [];
  const results = traced?.splice(0, calls.length);
  const after = traced?.splice(0, tokens.length) ?? [];
  const outcomes = results ?? [tried ?? (await runCall(rpc, wallet, first))];
  const failedAt = outcomes.findIndex(({ ok }) => !ok);
  const costs = calls.map((call, index) => {
    // What a trace reports is net of refunds, which a transaction has to pay first.
    const used = results?.[index]?.ok ? (results[index].gasUsed * 5n) / 4n : (call.gasGuess ?? unknownGas);
    const gas = index === 0 && estimate.ok ? estimate.gas : larger(used, plainTransferGas);
    return costOf(gas, call, prices, rollups[index] as RollupFee);
  });
  const failed =
    failedAt >= 0 ? { call: calls[failedAt] as Call, output: outcomes[failedAt]?.output ?? '0x' } : undefined;
  return {
    failed: failed ?? (estimate.ok ? undefined : { call: first, output: estimate.output }),
    results,
    probed: traced,
    fee: { expectedWei: sum(costs.map((cost) => cost.expectedWei)), worstWei: sum(costs.map((cost) => cost.worstWei)) },
    costs,
    outputs: outcomes.map(({ output }) => output),
    changes: balanceChanges(tokens, before, after),
  };
}
