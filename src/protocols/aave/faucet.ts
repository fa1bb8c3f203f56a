import { encodeFunctionData, parseAbi } from 'viem/utils';
import type { Input } from '../../catalog/operations.ts';
import type { ChainConfig } from '../../chain/config.ts';
import { formatAmount, parseAmount } from '../../money/amount.ts';
import { invalid } from '../../money/errors.ts';
import type { Address, Quantity } from '../../money/token.ts';
import { amountDetails } from '../amounts.ts';
import type { Outline, Protocol } from '../protocol.ts';
import { resolveReserveToken } from './pool.ts';

const abi = parseAbi(['function mint(address token, address to, uint256 amount)']);

function faucetOf({ name, contracts }: ChainConfig): Address {
  if (contracts.aaveFaucet) return contracts.aaveFaucet;
  throw invalid('no-faucet', `Aave has no faucet that Leash knows of on ${name}. Only test networks have one.`);
}

function outline({ token, amount }: Quantity, chain: ChainConfig): Outline {
  return {
    kind: 'aave_faucet',
    description: `Get ${formatAmount(amount, token)} from Aave's faucet on ${chain.name}`,
    details: amountDetails(token, amount),
    facts: { contracts: ['aave-faucet'], touches: [token] },
  };
}

export const faucet: Protocol<Input<'aave_faucet'>, Quantity> = {
  serial: true,
  outline,

  resolve(input, { chain }) {
    faucetOf(chain);
    const token = resolveReserveToken(chain, input.token);
    return { token, amount: parseAmount(input.amount, token) };
  },

  async plan(wanted, { chain, wallet }) {
    const data = encodeFunctionData({ abi, args: [wanted.token.address, wallet, wanted.amount] });
    const call = { label: 'faucet', to: faucetOf(chain), data, inflows: [wanted] };
    return { ...outline(wanted, chain), calls: [call], terms: {} };
  },
};
