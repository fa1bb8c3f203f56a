import { generatePrivateKey, privateKeyToAddress } from 'viem/accounts';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { aaveOn } from './support/aave.ts';
import { type Chain, startChain } from './support/chain.ts';
import { deployToken } from './support/odd-tokens.ts';
import { startSeller } from './support/seller.ts';
import { newAddress, startWallet, unlimited, type Wallet } from './support/wallet.ts';

let chain: Chain;
let wallet: Wallet;

beforeAll(async () => {
  chain = await startChain();
});
afterEach(() => wallet.stop());
afterAll(() => chain.stop());

const listed = ({ payments }) => payments.map(({ account, kind, token }) => `${account} ${kind} ${token}`);

async function takeLoan() {
  await aaveOn(chain).giveDeposit(wallet.address, 'WBTC', 500_000n);
  await aaveOn(chain).actAs(wallet.address, 'borrow', 'USDC', 100_000_000n);
  await chain.warp(60);
}

test('it closes Aave, then sends each token and the coin of every account, frozen and with no policy', async () => {
  const privateKey = generatePrivateKey();
  const second = { name: 'second', privateKey, address: privateKeyToAddress(privateKey) };
  wallet = await startWallet(chain, { policy: null, vault: ({ accounts }) => accounts.push(second) });
  await chain.fund(second.address, { ETH: '2' });
  await takeLoan();
  await wallet.call('freeze');
  const to = newAddress();
  const expected = [
    'main aave_repay USDC',
    'main aave_withdraw WBTC',
    'main erc20_transfer WBTC',
    'main erc20_transfer USDC',
    'main native_transfer ETH',
    'second native_transfer ETH',
  ];
  expect(listed((await wallet.call('sweep', { to, preview: true })).data)).toEqual(expected);
  expect((await wallet.call('sweep', { to })).ok).toBe(false);
  expect((await wallet.owner('sweep', { to: chain.deployment.tokens.USDC.address })).reason).toBe(
    'recipient-is-contract',
  );
  expect(await chain.nonceOf(wallet.address, 'pending')).toBe(0);

  const { json } = await wallet.cli(['sweep', to, '--json', '--passphrase-file', wallet.passphraseFile]);
  expect([listed(json.data), json.data.problems]).toEqual([expected, []]);
  expect(await aaveOn(chain).account(wallet.address)).toMatchObject({ collateral: 0, debt: 0 });
  expect(await chain.balanceOf(to, 'WBTC')).toBeGreaterThanOrEqual(500_000n);
  expect(await chain.balanceOf(to, 'USDC')).toBeGreaterThan(9_999_990_000n);
  expect(await chain.balanceOf(to)).toBeGreaterThan(10_199n * 10n ** 16n);
  expect(await chain.balanceOf(wallet.address, 'USDC')).toBe(0n);
  expect(await wallet.owner('sweep', { to })).toMatchObject({ ok: true, data: { problems: [] } });
});

test('it says what stayed behind, and leaves a loan that it cannot repay safe', async () => {
  const stuck = await deployToken(chain, { kind: 'reverts', symbol: 'STUCK' });
  const gone = { symbol: 'GONE', address: newAddress(), decimals: 18 };
  const rules = { assets: { ETH: { ...unlimited, askAbove: 0.1 } } };
  wallet = await startWallet(chain, { funds: { ETH: '1' }, tokens: [stuck, gone], rules });
  await stuck.mint(wallet.address, 10n ** 18n);
  await takeLoan();
  await wallet.write('send', { to: '@alice', token: 'USDC', amount: '20' });
  await wallet.write('send', { to: '@alice', amount: '0.5', request_id: 'waiting' });

  const { reason, data } = await wallet.owner('sweep', { to: '@bob' });
  expect(reason).toBe('sweep-incomplete');
  expect(data.problems).toEqual([
    expect.stringMatching(/^main on sandbox: 20\.0\d+ USDC is still owed/),
    expect.stringMatching(/0\.00088\d+ WBTC stays in Aave/),
    expect.stringContaining('GONE gave no balance'),
    expect.stringContaining('1 STUCK stays'),
  ]);
  expect((await aaveOn(chain).account(wallet.address)).health).toBeCloseTo(2, 2);
  expect(await chain.balanceOf(wallet.bob, 'WBTC')).toBeGreaterThan(410_000n);
  expect(await chain.balanceOf(wallet.bob)).toBeGreaterThan(99n * 10n ** 16n);
  expect((await wallet.call('payment_status', { id: 'waiting' })).data.status).toBe('cancelled');
});

test('it names the money that a seller may still collect, and signs nothing more for an agent', async () => {
  const seller = await startSeller(chain);
  onTestFinished(seller.stop);
  seller.paid = () => ({ status: 200, body: 'goods' });
  const x402 = { [seller.url]: { payTo: seller.payTo, perPayment: 1 } };
  wallet = await startWallet(chain, { rules: { x402, contracts: ['aave-v3'] } });
  await wallet.write('x402', { url: seller.url, wait: 0 });
  const refuseSupply = ({ params }, next) =>
    params[0].data.startsWith('0x617ba037') ? { error: { code: -32000, message: 'busy' } } : next();
  wallet.proxy.onCall(refuseSupply, { methods: ['eth_estimateGas'] });
  await wallet.write('aave_supply', { token: 'USDC', amount: '500', approve: true, wait: 0, request_id: 'stalled' });

  const problems = [expect.stringMatching(/"Pay 0.01 USDC to .* is signed/)];
  expect((await wallet.call('sweep', { to: '@bob', preview: true })).data.problems).toEqual(problems);
  expect((await wallet.owner('sweep', { to: '@bob' })).data.problems).toEqual(problems);
  expect(await chain.balanceOf(wallet.address, 'USDC')).toBe(10_000n);
  expect((await wallet.call('payment_status', { id: 'stalled' })).data.status).toBe('cancelled');
});

test('a debt is repaid out of a deposit of the same token', async () => {
  wallet = await startWallet(chain, { funds: { ETH: '1' } });
  await aaveOn(chain).giveDeposit(wallet.address, 'USDC', 1_000_000_000n);
  await aaveOn(chain).actAs(wallet.address, 'borrow', 'USDC', 100_000_000n);
  await chain.warp(3600);
  expect((await wallet.owner('sweep', { to: '@bob' })).data.problems).toEqual([]);
  expect(await chain.balanceOf(wallet.bob, 'USDC')).toBeGreaterThan(999_990_000n);
});

test('a chain that cannot be read is a failure, never an empty wallet', async () => {
  wallet = await startWallet(chain);
  wallet.proxy.onExchange(() => ({ status: 503, body: '' }));
  const { code, stdout, stderr } = await wallet.cli(['sweep', '@bob', '--passphrase-file', wallet.passphraseFile]);
  expect([code, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(/Whatever is there stays.*HTTP 503.*Nothing could be swept/s);
  expect(await wallet.owner('sweep', { to: '@bob' })).toMatchObject({ error: 'rpc_error', reason: 'sweep-incomplete' });
});

test('a pool that does not answer hides and keeps back nothing else', async () => {
  const vault = ({ chains }) => Object.assign(chains.sandbox.contracts, { aavePool: newAddress() });
  wallet = await startWallet(chain, { vault });
  expect((await wallet.call('portfolio')).data.chains[0]).toMatchObject({
    error: expect.stringContaining('Aave gave no balance'),
    assets: expect.arrayContaining([expect.objectContaining({ asset: 'USDC', balance: '10000' })]),
  });
  const { json } = await wallet.cli(['sweep', '@bob', '--json', '--passphrase-file', wallet.passphraseFile]);
  expect([json.ok, json.data.problems]).toEqual([false, [expect.stringContaining('Aave gave no balance')]]);
  expect(await chain.balanceOf(wallet.bob, 'USDC')).toBe(10_000_000_000n);
  expect(await chain.balanceOf(wallet.bob)).toBeGreaterThan(99n * 10n ** 18n);
});

test('it does not succeed while its own payment, or that of an earlier sweep, is pending', async () => {
  wallet = await startWallet(chain, { funds: { ETH: '100' } });
  await chain.pauseMining();
  onTestFinished(() => chain.resumeMining());
  for (const _ of ['first', 'second']) {
    expect(await wallet.owner('sweep', { to: '@bob', wait: 0 })).toMatchObject({
      error: 'outcome_unknown',
      reason: 'sweep-incomplete',
      data: { problems: [expect.stringContaining('is still pending')] },
    });
  }
});
