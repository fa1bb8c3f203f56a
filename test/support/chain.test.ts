import { erc20Abi, maxUint256, parseAbi, parseEther, parseSignature } from 'viem';
import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packagedArtifacts } from '../../scripts/chain/artifacts.mjs';
import { deployCurrentAave } from './aave-current.ts';
import { type Chain, startChain } from './chain.ts';
import { deployerOn } from './deployer.ts';
import { deployRecipient, deployToken } from './odd-tokens.ts';
import { until } from './until.ts';

let chain: Chain;
beforeAll(async () => {
  chain = await startChain();
});
afterAll(() => chain.stop());

const newAccount = () => privateKeyToAccount(generatePrivateKey());
const head = (tag = 'latest') => chain.rpc('eth_getBlockByNumber', tag, false);
const receiptOf = (hash) => chain.rpc('eth_getTransactionReceipt', hash);

async function newUser(amounts = {}) {
  const { address } = newAccount();
  await chain.fund(address, { ETH: '1', ...amounts });
  return address;
}

test('starts at real time, with safe one block behind', async () => {
  expect(Math.abs(Number((await head()).timestamp) - Date.now() / 1000)).toBeLessThan(20);
  await until(async () => (await head()).parentHash === (await head('safe')).hash);
  const multicall = { to: chain.deployment.contracts.multicall3, data: '0x3408e470' };
  expect(Number(await chain.rpc('eth_call', multicall, 'finalized'))).toBe(31337);
});

test('funds in parallel', async () => {
  const users = await Promise.all([1, 2, 3].map(() => newUser({ USDC: '0.5', WETH: '2', WBTC: '3' })));
  for (const user of users) {
    const balances = await Promise.all(['ETH', 'USDC', 'WETH', 'WBTC'].map((asset) => chain.balanceOf(user, asset)));
    expect(balances).toEqual([parseEther('1'), 500_000n, parseEther('2'), 300_000_000n]);
  }
});

test.each([
  ['WETH', 'USDC', 500, 2998.5],
  ['WETH', 'USDC', 3000, 2991],
  ['WBTC', 'WETH', 3000, 19.94],
])('quotes one %s in %s at fee %i', async (from, to, fee, expected) => {
  const { tokens, contracts } = chain.deployment;
  const quoter = deployerOn(chain).at(contracts.uniswapQuoter, packagedArtifacts('@uniswap/v3-periphery')('QuoterV2'));
  const pair = { tokenIn: tokens[from].address, tokenOut: tokens[to].address, fee, sqrtPriceLimitX96: 0n };
  const [out] = await quoter.read('quoteExactInputSingle', { ...pair, amountIn: 10n ** BigInt(tokens[from].decimals) });
  expect(Number(out) / 10 ** tokens[to].decimals / expected).toBeCloseTo(1, 3);
});

test.each([
  ['3.0', async () => chain.deployment.contracts],
  ['3.6', () => deployCurrentAave(chain)],
])('Aave %s lends against WBTC at the feed’s price', { timeout: 180_000 }, async (_name, market) => {
  const { aavePool } = await market();
  const { WBTC, USDC } = chain.deployment.tokens;
  const user = await newUser({ WBTC: '0.005' });
  const pool = deployerOn(chain, user).at(aavePool, packagedArtifacts('@aave/core-v3')('Pool'));
  const health = async () => Number((await pool.read('getUserAccountData', user))[5]) / 1e18;
  await deployerOn(chain, user).at(WBTC.address, { abi: erc20Abi }).write('approve', aavePool, maxUint256);
  await pool.write('supply', WBTC.address, 500_000n, user, 0);
  await pool.write('borrow', USDC.address, 100_000_000n, 2n, 0, user);
  expect(await health()).toBeCloseTo(2.25, 4);
  await chain.setPrice('WBTC', 30_000);
  expect(await health()).toBeCloseTo(1.125, 4);
  await chain.setPrice('WBTC', 60_000);

  for (const { address } of Object.values(chain.deployment.tokens)) {
    expect((await pool.read('getReserveData', address)).currentLiquidityRate).toBeGreaterThan(0n);
  }

  const eModeUser = await newUser({ WBTC: '0.005' });
  const eModePool = deployerOn(chain, eModeUser).at(aavePool, packagedArtifacts('@aave/core-v3')('Pool'));
  await deployerOn(chain, eModeUser).at(WBTC.address, { abi: erc20Abi }).write('approve', aavePool, maxUint256);
  await eModePool.write('supply', WBTC.address, 500_000n, eModeUser, 0);
  await eModePool.write('setUserEMode', 1);
  expect((await pool.read('getUserAccountData', eModeUser))[3]).toBe(9000n);
});

test('a feed is fresh until its time is pinned', async () => {
  const abi = parseAbi([
    'function latestRoundData() view returns (uint80, int256, uint256, uint256, uint80)',
    'function set(int256, uint256)',
  ]);
  const feed = deployerOn(chain).at(chain.deployment.feeds.ETH, { abi });
  await chain.setPrice('ETH', '2500.5', { updatedAt: 7 });
  expect(await feed.read('latestRoundData')).toEqual([1n, 250_050_000_000n, 7n, 7n, 1n]);
  await feed.write('set', 300_000_000_000n, maxUint256);
  const before = Number((await head()).timestamp);
  await chain.warp(3600);
  expect((await feed.read('latestRoundData'))[3]).toBeGreaterThanOrEqual(before + 3600);
});

test.each(['uint8, bytes32, bytes32', 'bytes'])('USDC takes an authorisation signed as (%s), once', async (form) => {
  const [payer, payee] = [newAccount(), newAccount()];
  const usdc = chain.deployment.tokens.USDC.address;
  await chain.fund(payer.address, { USDC: '2' });
  const fields = 'address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce';
  const abi = parseAbi([`function transferWithAuthorization(${fields}, ${form})`]);
  const nonce = generatePrivateKey();
  const message = { from: payer.address, to: payee.address, value: 5n, validAfter: 0n, validBefore: 2n ** 40n, nonce };
  const signature = await payer.signTypedData({
    domain: { name: 'USDC', version: '2', chainId: 31337, verifyingContract: usdc },
    types: { TransferWithAuthorization: abi[0].inputs.slice(0, 6) },
    primaryType: 'TransferWithAuthorization',
    message,
  });
  const { v, r, s } = parseSignature(signature);
  const args = [...Object.values(message), ...(form === 'bytes' ? [signature] : [Number(v), r, s])];
  const settle = () =>
    deployerOn(chain)
      .at(usdc, { abi })
      .write('transferWithAuthorization', ...args);
  await settle();
  await expect(settle()).rejects.toThrow('revert');
  expect(await chain.balanceOf(payee.address, 'USDC')).toBe(5n);
});

test('a paused chain holds a transaction, and a reorg forgets it', async () => {
  const [user, to] = [await newUser(), newAccount().address];
  await chain.pauseMining();
  const { transactionHash } = await chain.sendAs(user, { to, value: 1n });
  expect(await receiptOf(transactionHash)).toBeNull();
  await chain.mine();
  expect(await chain.balanceOf(to)).toBe(1n);
  const { number } = await head();
  await chain.reorg(1);
  expect([await receiptOf(transactionHash), await chain.balanceOf(to), await chain.nonceOf(user)]).toEqual([
    null,
    0n,
    0,
  ]);
  expect((await head()).number).toBe(number);
  await chain.resumeMining();
  await until(async () => Number((await head()).number) > Number(number) + 1);
});

test.each([
  ['plain', '0x1', 900n, 100n, 1],
  ['usdt', '0x', 900n, 100n, 1],
  ['returnsFalse', '0x0', 1000n, 0n, 0],
  ['feeOnTransfer', '0x1', 900n, 98n, 2],
  ['noLogs', '0x1', 900n, 100n, 0],
  ['takesMore', '0x1', 890n, 100n, 2],
])('sending 100 of a %s token', async (kind, returned, kept, received, logs) => {
  const [user, to] = [await newUser(), newAccount().address];
  const token = await deployToken(chain, { kind });
  await token.mint(user, 1000n);
  const receipt = await deployerOn(chain, user).at(token.address, { abi: erc20Abi }).write('transfer', to, 100n);
  const { input } = await chain.rpc('eth_getTransactionByHash', receipt.transactionHash);
  const result = await chain.rpc('eth_call', { from: user, to: token.address, data: input });
  expect(result.replace(/^0x0+(?=.)/, '0x')).toBe(returned);
  expect([await chain.balanceOf(user, token.address), await chain.balanceOf(to, token.address)]).toEqual([
    kept,
    received,
  ]);
  expect(receipt.logs).toHaveLength(logs);
});

test('the contracts that refuse', async () => {
  const { admin } = chain.deployment.contracts;
  const token = async (options) => deployerOn(chain).at((await deployToken(chain, options)).address, { abi: erc20Abi });
  await expect((await token({ kind: 'noDecimals' })).read('decimals')).rejects.toThrow('revert');
  await expect((await token({ kind: 'reverts', reason: 'frozen' })).write('transfer', admin, 0n)).rejects.toThrow(
    'frozen',
  );
  const usdt = await token({ kind: 'usdt' });
  await usdt.write('approve', admin, 5n);
  await expect(usdt.write('approve', admin, 10n)).rejects.toThrow('revert');

  const recipient = await deployRecipient(chain);
  await chain.fund(recipient.address, { ETH: '1' });
  await recipient.setReverting(true);
  await expect(chain.fund(recipient.address, { ETH: '1' })).rejects.toThrow('not accepting ETH');
});
