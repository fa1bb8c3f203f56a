import { decodeAbiParameters } from 'viem/utils';
import { inert } from '../money/text.ts';
import type { Address, Hex } from '../money/token.ts';
import { NodeError } from './node-error.ts';
import { hexData, type Log, parseLogs, quantity, succeeded, toHex, unlessDeclined } from './reads.ts';
import type { Rpc } from './rpc.ts';

export interface EvmCall {
  to: Address;
  data: Hex;
  value?: bigint;
}

export interface CallResult {
  ok: boolean;
  /** What it returned, or reverted with. */
  output: Hex;
  /** Coin movements appear as transfers of `nativeAddress`. */
  logs: Log[];
  gasUsed: bigint;
}

interface RawResult {
  status?: unknown;
  returnData?: Hex;
  gasUsed?: unknown;
  logs?: unknown;
  error?: { data?: Hex };
}

const asParameter = (from: Address, { to, data, value = 0n }: EvmCall): object => ({
  from,
  to,
  data,
  value: toHex(value),
});

export const canTrace = (rpc: Rpc): boolean => !rpc.lacks('eth_simulateV1');

/** Runs calls one after another on the latest state. Nothing if the node cannot, or will not run these. */
export async function trace(rpc: Rpc, from: Address, calls: EvmCall[]): Promise<CallResult[] | undefined> {
  const simulation = {
    blockStateCalls: [{ calls: calls.map((call) => asParameter(from, call)) }],
    traceTransfers: true,
  };
  const blocks = await rpc
    .read<{ calls?: RawResult[] }[]>('eth_simulateV1', [simulation, 'latest'])
    .catch(unlessDeclined);
  const results = blocks?.[0]?.calls;
  if (!Array.isArray(results) || results.length !== calls.length) return undefined;
  return results.map((result) => {
    const { status, returnData, gasUsed, logs, error }: RawResult = Object(result);
    const ok = succeeded(status, 'simulation');
    const output = hexData((ok ? returnData : (error?.data ?? returnData)) ?? '0x', 'simulation');
    return { ok, output, logs: ok ? parseLogs(logs) : [], gasUsed: quantity(gasUsed, 'simulation') };
  });
}

function asRevert(thrown: unknown): { ok: false; output: Hex } {
  if (thrown instanceof NodeError && thrown.isRevert) return { ok: false, output: thrown.revertData };
  throw thrown;
}

export function runCall(rpc: Rpc, from: Address, call: EvmCall): Promise<{ ok: boolean; output: Hex }> {
  const answer = rpc.read<Hex>('eth_call', [asParameter(from, call), 'latest']);
  return answer.then((output) => ({ ok: true, output: hexData(output, 'answer') }), asRevert);
}

export function estimateGas(
  rpc: Rpc,
  from: Address,
  call: EvmCall,
): Promise<{ ok: true; gas: bigint } | { ok: false; output: Hex }> {
  const answer = rpc.read('eth_estimateGas', [asParameter(from, call)]);
  return answer.then((gas) => ({ ok: true, gas: quantity(gas, 'gas estimate') }), asRevert);
}

/** The string of an `Error(string)` revert, made inert. It is a contract's text, not ours. */
export function revertString(output: Hex): string | undefined {
  if (!output.startsWith('0x08c379a0')) return undefined;
  try {
    return inert(decodeAbiParameters([{ type: 'string' }], `0x${output.slice(10)}`)[0], 120);
  } catch {
    return undefined;
  }
}
