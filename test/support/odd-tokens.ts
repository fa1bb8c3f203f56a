import { compiledArtifacts } from '../../scripts/chain/artifacts.mjs';
import { abiWord } from '../../src/sandbox/anvil-rpc.ts';
import type { Chain } from './chain.ts';
import { deployerOn } from './deployer.ts';

const KINDS = [
  'plain',
  // Returns nothing, and changes an allowance only to or from zero.
  'usdt',
  // Transfers and approvals do nothing and return false.
  'returnsFalse',
  // The recipient gets 2% less.
  'feeOnTransfer',
  // decimals() reverts.
  'noDecimals',
  // Transfers and approvals revert with `reason`.
  'reverts',
  // Works, without emitting logs.
  'noLogs',
  // The sender loses another 10%, in a second Transfer log.
  'takesMore',
] as const;

type TokenOptions = {
  kind?: (typeof KINDS)[number];
  symbol?: string;
  name?: string;
  decimals?: number;
  reason?: string;
};

async function deploy(chain: Chain, name: string, ...args: unknown[]) {
  return deployerOn(chain).from(await compiledArtifacts(['contracts/OddTokens.sol']))(name, ...args);
}

export async function deployToken(
  chain: Chain,
  { kind = 'plain', symbol = 'ODD', name = symbol, decimals = 18, reason = 'refused' }: TokenOptions = {},
) {
  const token = await deploy(chain, 'OddToken', KINDS.indexOf(kind), name, symbol, decimals, reason);
  return {
    address: token.address,
    symbol,
    decimals,
    mint: (to: string, minorUnits: bigint) => token.write('mint', to, minorUnits),
    allowance: (owner: string, spender: string): Promise<bigint> => token.read('allowance', owner, spender),
  };
}

/** A contract that takes ETH until told to revert. The switch acts at once, also while mining is paused. */
export async function deployRecipient(chain: Chain) {
  const { address } = await deploy(chain, 'MoodyRecipient');
  return {
    address,
    setReverting: (isOn: boolean) => chain.rpc('anvil_setStorageAt', address, 0n, `0x${abiWord(BigInt(isOn))}`),
  };
}
