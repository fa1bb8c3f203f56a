import type { Abi, ContractFunctionArgs, ContractFunctionName, ContractFunctionReturnType } from 'viem';
import { decodeFunctionResult, encodeFunctionData, getAddress } from 'viem/utils';
import { LeashError } from '../money/errors.ts';
import { type Address, type Hex, isNative, type Token } from '../money/token.ts';
import type { ChainConfig } from './config.ts';
import { balanceOfData } from './erc20.ts';
import { NodeError } from './node-error.ts';
import type { Rpc } from './rpc.ts';

export type BlockTag = 'latest' | 'safe' | 'pending' | number;

export interface Block {
  hash?: Hex;
  number: number;
  timeMs: number;
  /** Absent on a chain without EIP-1559. */
  baseFee?: bigint;
  transactions: Hex[];
}

export interface Log {
  address: Address;
  topics: Hex[];
  data: Hex;
}

export interface Receipt {
  hash: Hex;
  block: number;
  blockHash?: Hex;
  ok: boolean;
  gasUsed: bigint;
  /** Absent where a node leaves it out. */
  gasPrice?: bigint;
  l1FeeWei: bigint;
  logs: Log[];
}

type Raw = Partial<Record<string, unknown>>;

export const toHex = (value: bigint | number): Hex => `0x${value.toString(16)}`;
export const tagOf = (block: BlockTag): string => (typeof block === 'number' ? toHex(block) : block);

function malformed(what: string): LeashError {
  return new LeashError(
    'rpc_error',
    'rpc-malformed',
    `The endpoint gave no usable ${what}. Try again, or set another.`,
  );
}

/** Refuses null, `0x` and anything else that `BigInt` or `Number` would take for zero. */
export function quantity(value: unknown, what: string): bigint {
  if (typeof value !== 'string' || !/^0x[0-9a-f]{1,64}$/i.test(value)) throw malformed(what);
  return BigInt(value);
}

const optional = (value: unknown, what: string): bigint | undefined =>
  value === undefined || value === null ? undefined : quantity(value, what);

/** A block number, a time or a nonce. */
function count(value: unknown, what: string): number {
  const whole = quantity(value, what);
  if (whole >= 2n ** 40n) throw malformed(what);
  return Number(whole);
}

/** In lower case, in which hashes and topics are compared. */
export function hexData(value: unknown, what: string, form = /^0x[0-9a-f]*$/i): Hex {
  if (typeof value !== 'string' || !form.test(value)) throw malformed(what);
  return value.toLowerCase() as Hex;
}

function listOf<T>(items: unknown, what: string, parse: (item: unknown) => T): T[] {
  if (!Array.isArray(items)) throw malformed(what);
  return items.map(parse);
}

const hashIn = (value: unknown, what: string): Hex => hexData(value, what, /^0x[0-9a-f]{64}$/i);

/** Some nodes write null for an empty list. */
export function parseLogs(logs: unknown): Log[] {
  return listOf(logs ?? [], 'logs', (log) => {
    const { address, topics, data }: Raw = Object(log);
    return {
      address: getAddress(hexData(address, 'logs', /^0x[0-9a-f]{40}$/i)),
      topics: listOf(topics ?? [], 'logs', (topic) => hashIn(topic, 'logs')),
      data: hexData(data, 'logs'),
    };
  });
}

export function succeeded(status: unknown, what: string): boolean {
  const code = quantity(status, what);
  if (code > 1n) throw malformed(what);
  return code === 1n;
}

export function parseReceipt(raw: unknown, hash: Hex): Receipt | undefined {
  const receipt = raw as Raw | null;
  if (!receipt?.blockNumber) return undefined;
  if (receipt.transactionHash !== hash) throw malformed('receipt');
  return {
    hash,
    block: count(receipt.blockNumber, 'receipt'),
    blockHash: receipt.blockHash ? hashIn(receipt.blockHash, 'receipt') : undefined,
    ok: succeeded(receipt.status, 'receipt'),
    gasUsed: quantity(receipt.gasUsed, 'receipt'),
    gasPrice: optional(receipt.effectiveGasPrice, 'receipt'),
    l1FeeWei: optional(receipt.l1Fee, 'receipt') ?? 0n,
    logs: parseLogs(receipt.logs),
  };
}

export async function readReceipt(rpc: Rpc, hash: Hex): Promise<Receipt | undefined> {
  return parseReceipt(await rpc.read('eth_getTransactionReceipt', [hash]), hash);
}

export async function readBlock(rpc: Rpc, block: BlockTag): Promise<Block> {
  const raw = await rpc.read<Raw | null>('eth_getBlockByNumber', [tagOf(block), false]);
  if (!raw) throw malformed('block');
  return {
    hash: raw.hash ? hashIn(raw.hash, 'block') : undefined,
    number: count(raw.number, 'block'),
    timeMs: count(raw.timestamp, 'block') * 1000,
    baseFee: optional(raw.baseFeePerGas, 'block'),
    transactions: listOf(raw.transactions, 'block', (hash) => hashIn(hash, 'block')),
  };
}

/** In place of a `safe` block: 128 blocks, but no less than a rollup takes to post them, about 15 minutes. */
const fallbackDepth = ({ blockTimeMs }: ChainConfig): number => Math.max(128, Math.ceil(900_000 / blockTimeMs));

/** The newest block that counts as settled. */
export async function readSafeBlock(rpc: Rpc, chain: ChainConfig): Promise<Block> {
  const head = readBlock(rpc, 'latest');
  const atDepth = async (depth: number): Promise<Block> => readBlock(rpc, Math.max(0, (await head).number - depth));
  if (chain.depth !== undefined) return atDepth(chain.depth);
  const [safe] = await Promise.all([readBlock(rpc, 'safe').catch(unlessDeclined), head]);
  return safe ?? atDepth(fallbackDepth(chain));
}

/** For `.catch`: an endpoint that answered, but would not or could not say, becomes nothing. */
export function unlessDeclined(thrown: unknown): undefined {
  if (thrown instanceof NodeError || (thrown instanceof LeashError && thrown.reason === 'rpc-malformed'))
    return undefined;
  throw thrown;
}

export async function readNonce(rpc: Rpc, address: Address, block: BlockTag = 'latest'): Promise<number> {
  return count(await rpc.read('eth_getTransactionCount', [address, tagOf(block)]), 'nonce');
}

/** A planning that fails with this is tried again for a while. */
export function endpointBehind(chain: string): LeashError {
  const message = `The endpoint for ${chain} does not show the wallet's latest transactions yet. Try again. If the chain itself was reset, the owner runs \`leash unfreeze\`.`;
  return new LeashError('rpc_error', 'endpoint-behind', message);
}

export function noContract(rpc: Rpc, address: Address): LeashError {
  const message = `${address} on ${rpc.chain.name} gave no proper answer: it has no code, or is not the contract it should be.`;
  return new LeashError('simulation_reverted', 'not-a-contract', message);
}

export async function readBalance(
  rpc: Rpc,
  token: Token,
  holder: Address,
  block: BlockTag = 'latest',
): Promise<bigint> {
  if (isNative(token)) return quantity(await rpc.read('eth_getBalance', [holder, tagOf(block)]), 'balance');
  const answer = await rpc.read('eth_call', [{ to: token.address, data: balanceOfData(holder) }, tagOf(block)]);
  if (answer === '0x') throw noContract(rpc, token.address);
  return quantity(typeof answer === 'string' ? answer.slice(0, 66) : answer, 'balance');
}

/** Calls a view. A revert is a `NodeError`; see `unlessReverted`. */
export async function readContract<const A extends Abi, Name extends ContractFunctionName<A>>(
  rpc: Rpc,
  contract: { address: Address; abi: A; block?: BlockTag },
  functionName: Name,
  args: ContractFunctionArgs<A, 'pure' | 'view' | 'nonpayable' | 'payable', Name>,
): Promise<ContractFunctionReturnType<A, 'pure' | 'view' | 'nonpayable' | 'payable', Name>> {
  const named = { abi: contract.abi as Abi, functionName: functionName as string };
  const data = encodeFunctionData({ ...named, args: args as unknown[] });
  const answer = await rpc.read<Hex>('eth_call', [{ to: contract.address, data }, tagOf(contract.block ?? 'latest')]);
  try {
    return decodeFunctionResult({ ...named, data: answer }) as never;
  } catch {
    throw typeof answer === 'string' ? noContract(rpc, contract.address) : malformed('answer');
  }
}
