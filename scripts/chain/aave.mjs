// The steps that every version of Aave V3 shares. A `version` supplies the ones that differ.
import { erc20Abi, maxUint256, zeroAddress } from 'viem';
import { ASSETS, worth } from './assets.mjs';

const DOLLARS_PER_RESERVE = 30_000_000n;
const LIQUIDATION_BONUS = 10_500n;
const VARIABLE_RATE = 2n;

export const E_MODE = { id: 1, ltv: 8500, threshold: 9000, bonus: 10_200, label: 'ETH and BTC' };

/** The borrow rate's curve, in basis points. */
export const RATES = { optimalUsage: 8000, base: 100, slope1: 400, slope2: 6000 };

/** Deploys a market over the sandbox's tokens and feeds, out of tokens that `admin` already holds. */
export async function deployAave(deployer, { tokens, feeds, admin }, version) {
  const deploy = deployer.from(version.artifactOf);
  const provider = await deploy('PoolAddressesProvider', 'Sandbox', admin);
  // The ACL manager's constructor reads the admin from the provider.
  await provider.write('setACLAdmin', admin);
  const acl = await deploy('ACLManager', provider.address);
  await provider.write('setACLManager', acl.address);
  await acl.write('addPoolAdmin', admin);

  const { poolArgs, strategy } = await version.deployStrategy(deploy, provider.address);
  await provider.write('setPoolImpl', (await deploy(version.pool, ...poolArgs)).address);
  await provider.write('setPoolConfiguratorImpl', (await deploy(version.configurator)).address);
  const pool = deployer.at(await provider.read('getPool'), version.artifactOf(version.pool));
  const configurator = deployer.at(
    await provider.read('getPoolConfigurator'),
    version.artifactOf(version.configurator),
  );

  const assets = Object.entries(ASSETS).map(([symbol, terms]) => ({ symbol, ...terms, ...tokens[symbol] }));
  const sources = [assets.map(({ address }) => address), assets.map(({ feed }) => feeds[feed])];
  const oracle = await deploy('AaveOracle', provider.address, ...sources, zeroAddress, zeroAddress, 10n ** 8n);
  await provider.write('setPriceOracle', oracle.address);
  const dataProvider = await deploy('AaveProtocolDataProvider', provider.address);
  await provider.write('setPoolDataProvider', dataProvider.address);

  const shared = await version.deployReserveParts(deploy, { pool: pool.address, strategy, treasury: admin });
  for (const asset of assets) await listReserve(configurator, asset, shared);
  const members = assets.filter(({ inEMode }) => inEMode).map(({ address }) => address);
  await version.addEMode(configurator, members);
  await addLiquidity(deployer, pool, assets, admin);
  return {
    aavePool: pool.address,
    aaveConfigurator: configurator.address,
    aaveOracle: oracle.address,
    aaveDataProvider: dataProvider.address,
  };
}

async function listReserve(configurator, { symbol, address, decimals, ltv, threshold }, shared) {
  // Each version's ABI picks the fields that it knows.
  const reserve = {
    ...shared,
    underlyingAsset: address,
    underlyingAssetDecimals: decimals,
    aTokenName: `Aave ${symbol}`,
    aTokenSymbol: `a${symbol}`,
    variableDebtTokenName: `Aave variable debt ${symbol}`,
    variableDebtTokenSymbol: `variableDebt${symbol}`,
    stableDebtTokenName: `Aave stable debt ${symbol}`,
    stableDebtTokenSymbol: `stableDebt${symbol}`,
    params: '0x',
  };
  await configurator.write('initReserves', [reserve]);
  await configurator.write('configureReserveAsCollateral', address, ltv, threshold, LIQUIDATION_BONUS);
  await configurator.write('setReserveBorrowing', address, true);
}

/** Supplies every reserve and borrows a share of it, since without borrowers a deposit earns nothing. */
async function addLiquidity(deployer, pool, assets, admin) {
  for (const { symbol, address } of assets) {
    await deployer.at(address, { abi: erc20Abi }).write('approve', pool.address, maxUint256);
    await pool.write('supply', address, worth(symbol, DOLLARS_PER_RESERVE), admin, 0);
  }
  for (const { symbol, address, borrowed } of assets) {
    const amount = worth(symbol, (DOLLARS_PER_RESERVE * borrowed) / 10_000n);
    await pool.write('borrow', address, amount, VARIABLE_RATE, 0, admin);
  }
}
