// Aave as anyone else would use it, to set positions up and to check the wallet's figures against the pool's.
import { erc20Abi, maxUint256, parseAbi } from 'viem';
import type { Chain } from './chain.ts';
import { deployerOn } from './deployer.ts';

const poolAbi = parseAbi([
  'function supply(address, uint256, address, uint16)',
  'function withdraw(address, uint256, address)',
  'function borrow(address, uint256, uint256, uint16, address)',
  'function setUserEMode(uint8)',
  'function getReserveData(address) view returns (uint256[8], address)',
  'function getUserAccountData(address) view returns (uint256, uint256, uint256, uint256, uint256, uint256)',
]);
const configuratorAbi = parseAbi([
  'function setSupplyCap(address, uint256)',
  'function setReserveBorrowing(address, bool)',
]);

export function aaveOn(
  chain: Chain,
  market: { aavePool: string; aaveConfigurator: string } = chain.deployment.contracts,
) {
  const asset = (symbol: string) => chain.deployment.tokens[symbol].address;
  const poolAs = (user?: string) => deployerOn(chain, user).at(market.aavePool, { abi: poolAbi });
  return {
    configurator: deployerOn(chain).at(market.aaveConfigurator, { abi: configuratorAbi }),

    depositToken: async (symbol: string) => (await poolAs().read('getReserveData', asset(symbol)))[1],

    /** Out of the admin's stock, so that the user's nonce stays where its wallet left it. */
    async giveDeposit(user: string, symbol: string, amount: bigint) {
      await deployerOn(chain).at(asset(symbol), { abi: erc20Abi }).write('approve', market.aavePool, maxUint256);
      await poolAs().write('supply', asset(symbol), amount, user, 0);
    },

    /** Acts as the user and puts the nonce back, or the wallet would freeze over a key that is used elsewhere. */
    async actAs(user: string, verb: 'borrow' | 'withdraw' | 'setUserEMode', ...args: [string, bigint] | [number]) {
      const nonce = await chain.nonceOf(user);
      const [first, amount] = args;
      if (verb === 'setUserEMode') await poolAs(user).write(verb, first);
      else await poolAs(user).write(verb, asset(`${first}`), amount, ...(verb === 'borrow' ? [2n, 0] : []), user);
      await chain.rpc('anvil_setNonce', user, BigInt(nonce));
    },

    /** Dollars, and a health factor that is infinite with no debt. */
    async account(user: string) {
      const [collateral, debt, canBorrow, , , health] = await poolAs().read('getUserAccountData', user);
      return {
        collateral: Number(collateral) / 1e8,
        debt: Number(debt) / 1e8,
        canBorrow: Number(canBorrow) / 1e8,
        health: health === maxUint256 ? Number.POSITIVE_INFINITY : Number(health) / 1e18,
      };
    },
  };
}

export const allowanceOf = (chain: Chain, token: string, owner: string, spender: string): Promise<bigint> =>
  deployerOn(chain)
    .at(chain.deployment.tokens[token]?.address ?? token, { abi: erc20Abi })
    .read('allowance', owner, spender);
