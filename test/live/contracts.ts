// Whether each address of a preset is the contract that the wallet takes it for.
import { parseAbi } from 'viem/utils';
import type { ChainConfig } from '../../src/chain/config.ts';
import { erc20Abi } from '../../src/chain/erc20.ts';
import { operatorFee, readRollupFee } from '../../src/chain/fees.ts';
import { readSequencer } from '../../src/chain/prices.ts';
import { readContract } from '../../src/chain/reads.ts';
import type { Rpc } from '../../src/chain/rpc.ts';
import { formatUnits } from '../../src/money/amount.ts';
import type { Address, Token } from '../../src/money/token.ts';
import { readMarket } from '../../src/protocols/aave/market.ts';
import { poolOf } from '../../src/protocols/aave/pool.ts';
import { type Check, fail, ok, type Verdict } from './report.ts';

const peripheryAbi = parseAbi(['function factory() view returns (address)', 'function WETH9() view returns (address)']);

type Probe = (rpc: Rpc, chain: ChainConfig, address: Address) => Promise<Verdict>;

const uniswapPeriphery: Probe = async (rpc, { contracts }, address) => {
  const contract = { address, abi: peripheryAbi };
  const [factory, weth] = await Promise.all([
    readContract(rpc, contract, 'factory', []),
    readContract(rpc, contract, 'WETH9', []),
  ]);
  const agrees = factory === contracts.uniswapFactory && weth === contracts.weth;
  return agrees ? ok("names the preset's factory and WETH") : fail(`names the factory ${factory} and WETH ${weth}`);
};

const probes: Record<string, Probe> = {
  uniswapRouter: uniswapPeriphery,
  uniswapQuoter: uniswapPeriphery,

  async aavePool(rpc, chain) {
    const { reserves } = await readMarket(rpc, poolOf(chain));
    const listed = chain.tokens.filter(({ address }) => reserves.some(({ asset }) => asset === address));
    const symbols = listed.map(({ symbol }) => symbol).join(', ');
    return symbols ? ok(`takes ${symbols}`) : fail('takes none of the pinned tokens');
  },

  async sequencerFeed(rpc, _chain, address) {
    const state = await readSequencer(rpc, address);
    return state === 'up' ? ok('the sequencer is up') : fail(`the sequencer is ${state}, so no price is used`);
  },

  async l1FeeOracle(rpc, chain) {
    const fee = await readRollupFee(rpc, chain, '0x');
    const [l1, operator] = [fee.l1Wei, operatorFee(fee, 21_000n)].map((wei) => formatUnits(wei, 18));
    return ok(`a transfer's L1 fee is up to ${l1} ${chain.coin}, the operator's ${operator}`);
  },
};

async function withCode(rpc: Rpc, address: Address, probe: () => Promise<Verdict>): Promise<Verdict> {
  const hasCode = /^0x../.test(await rpc.read<string>('eth_getCode', [address, 'latest']));
  const { status, detail } = hasCode ? await probe() : fail('has no code');
  return { status, detail: `${address}  ${detail}` };
}

async function checkDecimals(rpc: Rpc, { address, decimals }: Token): Promise<Verdict> {
  const stated = await readContract(rpc, { address, abi: erc20Abi }, 'decimals', []);
  return stated === decimals ? ok(`has ${stated} decimals`) : fail(`has ${stated} decimals, not ${decimals}`);
}

export function contractChecks(rpc: Rpc, chain: ChainConfig): Check[] {
  const tokens = chain.tokens.map(
    (token): Check => [`token ${token.symbol}`, () => withCode(rpc, token.address, () => checkDecimals(rpc, token))],
  );
  const contracts = Object.entries(chain.contracts).map(([name, address]): Check => {
    const probe = async (): Promise<Verdict> => probes[name]?.(rpc, chain, address) ?? ok('has code');
    return [name, () => withCode(rpc, address, probe)];
  });
  return [...tokens, ...contracts];
}
