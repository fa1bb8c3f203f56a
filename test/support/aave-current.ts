// Aave 3.6, for tests only: its licence does not let the sandbox ship it.
import { encodeAbiParameters, parseAbiParameters, zeroAddress } from 'viem';
import { deployAave, E_MODE, RATES } from '../../scripts/chain/aave.mjs';
import { compiledArtifacts } from '../../scripts/chain/artifacts.mjs';
import type { Chain } from './chain.ts';
import { deployerOn } from './deployer.ts';

const SOURCES = [
  'helpers/AaveProtocolDataProvider',
  'misc/AaveOracle',
  'misc/DefaultReserveInterestRateStrategyV2',
  'protocol/configuration/ACLManager',
  'protocol/configuration/PoolAddressesProvider',
  ...['AToken', 'Pool', 'PoolConfigurator', 'VariableDebtToken'].map((name) => `instances/${name}Instance`),
  ...['Borrow', 'Configurator', 'FlashLoan', 'Liquidation', 'Pool', 'Supply'].map(
    (name) => `protocol/libraries/logic/${name}Logic`,
  ),
].map((name) => `@aave-dao/aave-v3-origin/src/contracts/${name}.sol`);

const version = {
  pool: 'PoolInstance',
  configurator: 'PoolConfiguratorInstance',

  async deployStrategy(deploy, provider) {
    const { address } = await deploy('DefaultReserveInterestRateStrategyV2', provider);
    return { strategy: address, poolArgs: [provider, address] };
  },

  deployReserveParts: async (deploy, { pool, treasury }) => ({
    aTokenImpl: (await deploy('ATokenInstance', pool, zeroAddress, treasury)).address,
    variableDebtTokenImpl: (await deploy('VariableDebtTokenInstance', pool, zeroAddress)).address,
    interestRateData: encodeAbiParameters(parseAbiParameters('uint16, uint32, uint32, uint32'), [
      RATES.optimalUsage,
      RATES.base,
      RATES.slope1,
      RATES.slope2,
    ]),
  }),

  async addEMode(configurator, members) {
    const { id, ltv, threshold, bonus, label } = E_MODE;
    await configurator.write('setEModeCategory', id, ltv, threshold, bonus, label);
    for (const asset of members) {
      await configurator.write('setAssetCollateralInEMode', asset, id, true);
      await configurator.write('setAssetBorrowableInEMode', asset, id, true);
    }
  },
};

/** A second market with the sandbox's tokens, feeds and terms. The first call on a machine compiles it. */
export async function deployCurrentAave(chain: Chain) {
  const artifactOf = await compiledArtifacts(SOURCES, ['openzeppelin-contracts/contracts/=@openzeppelin/contracts/']);
  const { tokens, feeds, contracts } = chain.deployment;
  const market = await deployAave(
    deployerOn(chain),
    { tokens, feeds, admin: contracts.admin },
    { ...version, artifactOf },
  );
  return { ...market, aaveFaucet: contracts.aaveFaucet };
}
