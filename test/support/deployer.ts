import { createDeployer } from '../../scripts/chain/deployer.mjs';
import type { Chain } from './chain.ts';

/** Deploys and calls contracts as `from`: `deployerOn(chain).at(address, { abi }).write('name', ...args)`. */
export function deployerOn(chain: Chain, from: string = chain.deployment.contracts.admin) {
  return createDeployer({ rpc: chain.rpc, send: (transaction) => chain.sendAs(from, transaction) });
}
