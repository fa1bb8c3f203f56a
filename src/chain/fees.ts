import { parseAbi } from 'viem/utils';
import { divideUp, larger } from '../money/amount.ts';
import type { Hex } from '../money/token.ts';
import type { ChainConfig } from './config.ts';
import { unlessReverted } from './node-error.ts';
import { quantity, readBlock, readContract, unlessDeclined } from './reads.ts';
import type { Rpc } from './rpc.ts';

/** Prices per unit of gas, in wei. On a chain without EIP-1559 all three are the gas price. */
export interface FeeRates {
  maxFee: bigint;
  tip: bigint;
  /** What a transaction in the next block is likely to pay. */
  expected: bigint;
  legacy: boolean;
}

export async function readFeeRates(rpc: Rpc): Promise<FeeRates> {
  const tipMethod = 'eth_maxPriorityFeePerGas';
  const readPrice = async (): Promise<bigint> => quantity(await rpc.read('eth_gasPrice'), 'gas price');
  const [{ baseFee }, suggested, known] = await Promise.all([
    readBlock(rpc, 'latest'),
    rpc.lacks(tipMethod) ? undefined : rpc.read(tipMethod).catch(unlessDeclined),
    rpc.lacks(tipMethod) ? readPrice() : undefined,
  ]);
  if (baseFee === undefined) {
    const price = known ?? (await readPrice());
    return { maxFee: price, tip: price, expected: price, legacy: true };
  }
  const tip = suggested ? quantity(suggested, 'fee') : larger((known ?? (await readPrice())) - baseFee, 0n);
  // Twice the base fee outlasts five full blocks in a row.
  return { maxFee: 2n * baseFee + tip, tip, expected: baseFee + tip, legacy: false };
}

/** What an OP-stack rollup charges on top of gas. Arbitrum's L1 cost is part of its gas estimate. */
export interface RollupFee {
  l1Wei: bigint;
  /** The operator's fee is linear in gas, and is asked for before the gas is known. */
  operatorWeiPerMillionGas: bigint;
}

const oracleAbi = parseAbi([
  'function getL1FeeUpperBound(uint256 size) view returns (uint256)',
  'function getOperatorFee(uint256 gas) view returns (uint256)',
]);
const million = 1_000_000n;
/** More than the fields of a transaction other than its data. */
const envelopeBytes = 100;

export async function readRollupFee(rpc: Rpc, chain: ChainConfig, data: Hex): Promise<RollupFee> {
  const address = chain.contracts.l1FeeOracle;
  if (!address) return { l1Wei: 0n, operatorWeiPerMillionGas: 0n };
  const oracle = { address, abi: oracleAbi };
  const [l1Wei, operator] = await Promise.all([
    readContract(rpc, oracle, 'getL1FeeUpperBound', [BigInt((data.length - 2) / 2 + envelopeBytes)]),
    // An oracle from before operator fees has no such function.
    readContract(rpc, oracle, 'getOperatorFee', [million]).catch(unlessReverted),
  ]);
  return { l1Wei, operatorWeiPerMillionGas: operator ?? 0n };
}

export const operatorFee = (rollup: RollupFee, gas: bigint): bigint =>
  rollup.operatorWeiPerMillionGas * divideUp(gas, million);

/** The most a transaction can cost. No field of it caps the L1 fee, so that part is doubled. */
export function worstFee(gasLimit: bigint, maxFee: bigint, rollup: RollupFee): bigint {
  return gasLimit * maxFee + 2n * rollup.l1Wei + operatorFee(rollup, gasLimit);
}
