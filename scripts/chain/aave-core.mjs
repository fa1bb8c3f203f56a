// What is particular to Aave 3.0, the version whose licence lets the sandbox ship it.
import { zeroAddress } from 'viem';
import { E_MODE, RATES } from './aave.mjs';
import { packagedArtifacts } from './artifacts.mjs';

const ray = (basisPoints) => BigInt(basisPoints) * 10n ** 23n;

export const aaveCore = {
  artifactOf: packagedArtifacts('@aave/core-v3'),
  pool: 'Pool',
  configurator: 'PoolConfigurator',

  async deployStrategy(deploy, provider) {
    const variable = [RATES.optimalUsage, RATES.base, RATES.slope1, RATES.slope2].map(ray);
    const stable = [0n, 0n, 0n, 0n, ray(2000)];
    const { address } = await deploy('DefaultReserveInterestRateStrategy', provider, ...variable, ...stable);
    return { strategy: address, poolArgs: [provider] };
  },

  deployReserveParts: async (deploy, { pool, strategy, treasury }) => ({
    aTokenImpl: (await deploy('AToken', pool)).address,
    stableDebtTokenImpl: (await deploy('StableDebtToken', pool)).address,
    variableDebtTokenImpl: (await deploy('VariableDebtToken', pool)).address,
    interestRateStrategyAddress: strategy,
    treasury,
    incentivesController: zeroAddress,
  }),

  async addEMode(configurator, members) {
    const { id, ltv, threshold, bonus, label } = E_MODE;
    await configurator.write('setEModeCategory', id, ltv, threshold, bonus, zeroAddress, label);
    for (const asset of members) await configurator.write('setAssetEModeCategory', asset, id);
  },
};
