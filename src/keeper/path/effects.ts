import { approvalTopic, moved, movements } from '../../chain/erc20.ts';
import type { Log } from '../../chain/reads.ts';
import { revertString } from '../../chain/simulate.ts';
import { formatAmount, sum } from '../../money/amount.ts';
import type { Failure } from '../../money/errors.ts';
import { type Address, type Hex, isNative, nativeAddress, type Quantity } from '../../money/token.ts';
import type { Call } from '../../protocols/protocol.ts';
import type { Rehearsed } from './rehearse.ts';

function refusal(reason: string, what: string): Failure {
  return { error: 'simulation_reverted', reason, message: `${what} Nothing was signed for it.` };
}

const totalOf = (quantities: Quantity[] | undefined, token: Address): bigint =>
  sum((quantities ?? []).filter((quantity) => quantity.token.address === token).map(({ amount }) => amount));

const systemAddress: Address = '0xffffFFFfFFffffffffffffffFfFFFfffFFFfFFfE';

/** A chain with EIP-7708 logs the coin itself. Some nodes then add the simulation's own log, and some do not. */
function coinLoggedOnce(logs: Log[]): Log[] {
  if (!logs.some(({ address }) => address === systemAddress)) return logs;
  return logs
    .filter(({ address }) => address !== nativeAddress)
    .map((log) => (log.address === systemAddress ? { ...log, address: nativeAddress } : log));
}

/** What one call's logs show that its plan does not. */
function unplanned(call: Call, logs: Log[], wallet: Address): Failure | undefined {
  for (const { token, from, amount } of movements(logs)) {
    if (from !== wallet || amount === 0n || call.burns?.includes(token)) continue;
    if (moved(logs, token, 'from', wallet) > totalOf(call.outflows, token)) {
      return refusal(
        'unexpected-outflow',
        `In simulation the ${call.label} takes more of ${token} than was asked for.`,
      );
    }
  }
  for (const { token, from, to } of movements(logs, approvalTopic)) {
    if (from === wallet && (call.allowance?.token !== token || call.allowance.spender !== to)) {
      return refusal(
        'unexpected-approval',
        `In simulation the ${call.label} lets ${to} spend ${token}, which was not asked for.`,
      );
    }
  }
  return undefined;
}

/** Balances, because a token need not log what it does. */
function wrongBalances(calls: Call[], { changes, results = [] }: Rehearsed, wallet: Address): Failure | undefined {
  const outflows = calls.flatMap((call) => call.outflows ?? []);
  const inflows = calls.flatMap((call) => call.inflows ?? []);
  const logs = results.flatMap((result) => coinLoggedOnce(result.logs));
  // Not every node traces the coin; where none shows, the call's own on-chain minimum is the guard.
  const coinTraced = logs.some(({ address }) => address === nativeAddress);
  const coinChange = moved(logs, nativeAddress, 'to', wallet) - moved(logs, nativeAddress, 'from', wallet);
  for (const { token } of [...outflows, ...inflows]) {
    const change = isNative(token) ? (coinTraced ? coinChange : undefined) : changes.get(token.address);
    const least = totalOf(inflows, token.address) - totalOf(outflows, token.address);
    if (change === undefined || change >= least) continue;
    return least > 0n
      ? refusal(
          'too-little-received',
          `In simulation ${formatAmount(change, token)} arrives, less than the ${formatAmount(least, token)} promised.`,
        )
      : refusal(
          'unexpected-outflow',
          `In simulation ${formatAmount(-change, token)} leaves, more than the ${formatAmount(-least, token)} asked for.`,
        );
  }
  return undefined;
}

/** Compares what the simulation did with what the plan said it would. */
export function faultIn(
  calls: Call[],
  rehearsed: Rehearsed,
  wallet: Address,
  explain: (output: Hex) => Failure | undefined,
): Failure | undefined {
  const { failed, results, outputs } = rehearsed;
  if (failed) {
    const words = revertString(failed.output);
    const said = words ? `; the contract said ${JSON.stringify(words)}` : '';
    return explain(failed.output) ?? refusal('would-revert', `The ${failed.call.label} would revert${said}.`);
  }
  for (const [index, call] of calls.entries()) {
    if (call.returnsSuccess && /^0x0{64}/.test(outputs[index] ?? '')) {
      return refusal('token-returned-false', `The token answers the ${call.label} with false, so it would do nothing.`);
    }
    if ((call.value ?? 0n) > totalOf(call.outflows, nativeAddress)) {
      return refusal('unexpected-outflow', `The ${call.label} would send more coin than was asked for.`);
    }
    if (call.foreign && !results) {
      return refusal(
        'cannot-simulate',
        "This endpoint lacks eth_simulateV1, without which an aggregator's calldata is not trusted.",
      );
    }
    const fault = unplanned(call, coinLoggedOnce(results?.[index]?.logs ?? []), wallet);
    if (fault) return fault;
  }
  return wrongBalances(calls, rehearsed, wallet);
}
