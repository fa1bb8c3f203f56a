import type { Abi, ContractFunctionArgs, ContractFunctionName, ContractFunctionReturnType } from 'viem';
import { decodeFunctionResult, encodeFunctionData, parseAbi } from 'viem/utils';
import type { Address, Hex } from '../money/token.ts';
import { balanceOfData } from './erc20.ts';
import { unlessReverted } from './node-error.ts';
import { type BlockTag, noContract, quantity, readContract, tagOf } from './reads.ts';
import type { Rpc } from './rpc.ts';

const multicall3 = {
  address: '0xcA11bde05977b3631167028862bE2a173976CA11',
  abi: parseAbi([
    'function aggregate3((address target, bool allowFailure, bytes callData)[]) view returns ((bool success, bytes returnData)[])',
  ]),
} as const;

const withoutMulticall = new WeakSet<Rpc>();

type Mutability = 'pure' | 'view' | 'nonpayable' | 'payable';
type View = { target: Address; callData: Hex };

/**
 * Contract reads that are made in one go become one `eth_call`, so they see the same block and count once
 * against an endpoint's limits. It shares a round trip with any other read.
 */
export class Views {
  #gathered: View[] = [];
  #answers: Promise<(Hex | undefined)[]> = Promise.resolve([]);

  constructor(
    private readonly rpc: Rpc,
    private readonly block: BlockTag = 'latest',
  ) {}

  /** Nothing if the contract reverts or lacks the function. */
  async attempt<const A extends Abi, Name extends ContractFunctionName<A>>(
    contract: { address: Address; abi: A },
    functionName: Name,
    args: ContractFunctionArgs<A, Mutability, Name>,
  ): Promise<ContractFunctionReturnType<A, Mutability, Name> | undefined> {
    const named = { abi: contract.abi as Abi, functionName: functionName as string };
    const data = await this.#call(contract.address, encodeFunctionData({ ...named, args: args as unknown[] }));
    try {
      return data && (decodeFunctionResult({ ...named, data }) as never);
    } catch {
      return undefined;
    }
  }

  async read<const A extends Abi, Name extends ContractFunctionName<A>>(
    contract: { address: Address; abi: A },
    functionName: Name,
    args: ContractFunctionArgs<A, Mutability, Name>,
  ): Promise<ContractFunctionReturnType<A, Mutability, Name>> {
    const result = await this.attempt(contract, functionName, args);
    if (result === undefined) throw noContract(this.rpc, contract.address);
    return result;
  }

  async balance(token: Address, holder: Address): Promise<bigint> {
    const data = await this.#call(token, balanceOfData(holder));
    if (!data || data === '0x') throw noContract(this.rpc, token);
    return quantity(data.slice(0, 66), 'balance');
  }

  async #call(target: Address, callData: Hex): Promise<Hex | undefined> {
    if (this.#gathered.length === 0) this.#answers = Promise.resolve().then(() => this.#ask(this.#gathered.splice(0)));
    const index = this.#gathered.push({ target, callData }) - 1;
    return (await this.#answers)[index];
  }

  /** One by one where there is no Multicall3, or the calls together run out of gas. */
  async #ask(views: View[]): Promise<(Hex | undefined)[]> {
    const together = views.length > 1 && !withoutMulticall.has(this.rpc) ? await this.#aggregate(views) : undefined;
    const alone = ({ target: to, callData: data }: View): Promise<Hex | undefined> =>
      this.rpc.read<Hex>('eth_call', [{ to, data }, tagOf(this.block)]).catch(unlessReverted);
    return together ?? Promise.all(views.map(alone));
  }

  async #aggregate(views: View[]): Promise<(Hex | undefined)[] | undefined> {
    const calls = views.map((view) => ({ ...view, allowFailure: true }));
    try {
      const results = await readContract(this.rpc, { ...multicall3, block: this.block }, 'aggregate3', [calls]);
      return results.map(({ success, returnData }) => (success ? returnData : undefined));
    } catch (thrown) {
      if ((thrown as { reason?: string }).reason !== 'not-a-contract') return unlessReverted(thrown);
      withoutMulticall.add(this.rpc);
      return undefined;
    }
  }
}
