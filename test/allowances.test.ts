import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { allowanceOf } from './support/aave.ts';
import { type Chain, startChain } from './support/chain.ts';
import { deployToken } from './support/odd-tokens.ts';
import { SENDS } from './support/proxy.ts';
import { limits, newAddress, startWallet, type Wallet } from './support/wallet.ts';

const [spender, other] = [newAddress(), newAddress()];
let chain: Chain;
let wallet: Wallet;
let tokens: Awaited<ReturnType<typeof deployToken>>[];

beforeAll(async () => {
  chain = await startChain();
  tokens = [
    await deployToken(chain, { kind: 'usdt', symbol: 'USDT', decimals: 6 }),
    await deployToken(chain, { kind: 'returnsFalse', symbol: 'FALSE' }),
    ...(await Promise.all([0, 8].map((decimals) => deployToken(chain, { symbol: `D${decimals}`, decimals })))),
  ];
  const rules = { contracts: ['uniswap-v3', spender, other], assets: { USDC: limits(30, 50) } };
  wallet = await startWallet(chain, { tokens, rules });
});
afterEach(() => wallet.proxy.clear());
afterAll(async () => {
  await wallet.stop();
  await chain.stop();
});

const set = (token, amount, more = {}) => wallet.write('approve_set', { token, spender, amount, ...more });
const steps = ({ data }) => data.transactions.map(({ step, status }) => `${step} ${status}`);
const left = async () =>
  (await wallet.call('policy_show')).data.budgets.find(({ asset }) => asset === 'USDC').left_total;

test('an allowance to a listed address is charged in full, and revoking it is never blocked', async () => {
  expect((await set('USDC', '30')).data).toMatchObject({ status: 'confirmed', kind: 'approve', spender });
  expect(await set('USDC', '21', { spender: other })).toMatchObject({ reason: 'total-exceeded' });
  expect((await set('USDC', '20', { spender: other })).ok).toBe(true);
  const shown = await wallet.cli(['approve', 'show', 'USDC', '--json']);
  expect(shown.json.data.allowances.map(({ name, amount }) => [name, amount])).toEqual([
    ['uniswap-v3', '0'],
    ['aave-v3', '0'],
    [undefined, '30'],
    [undefined, '20'],
  ]);

  expect((await wallet.write('approve_revoke', { token: 'USDC', spender })).data.status).toBe('confirmed');
  expect(await allowanceOf(chain, 'USDC', wallet.address, spender)).toBe(0n);
  expect(await left()).toBe('0');
});

test('an allowance to a protocol costs no budget, but may not pass the balance, by name or by address', async () => {
  const before = await left();
  const router = chain.deployment.contracts.uniswapRouter;
  for (const named of ['uniswap-v3', 'Uniswap', router]) {
    expect(await set('USDC', '10000.000001', { spender: named })).toMatchObject({ reason: 'allowance-above-balance' });
  }
  expect((await set('USDC', '10000', { spender: 'uniswap-v3' })).ok).toBe(true);
  expect(await allowanceOf(chain, 'USDC', wallet.address, router)).toBe(10_000_000_000n);
  expect(await left()).toBe(before);
});

test.each([
  [{ unlimited: true }, 'unlimited-approve-denied'],
  [{ token: 'D0', amount: `${2n ** 256n - 2n}` }, 'unlimited-approve-denied'],
  [{ amount: '51' }, 'total-exceeded'],
  [{ amount: '1', spender: newAddress() }, 'contract-not-in-allowlist'],
  [{ amount: '1', spender: 'aave-v3' }, 'contract-not-in-allowlist'],
  [{ amount: '1', spender: '0x' }, 'protocol-not-on-chain'],
  [{ amount: '1', token: 'ETH' }, 'no-allowance'],
  [{ amount: '0' }, 'zero-amount'],
  [{ amount: '1.0000005' }, 'too-many-decimals'],
  [{ amount: '1', unlimited: true }, 'amount-and-unlimited'],
  [{ amount: '1', token: 'FALSE' }, 'token-returned-false'],
])('%o is refused as %s', async (input, reason) => {
  const nonce = await chain.nonceOf(wallet.address);
  expect(await wallet.write('approve_set', { token: 'USDC', spender, ...input })).toMatchObject({ ok: false, reason });
  expect(await chain.nonceOf(wallet.address, 'pending')).toBe(nonce);
});

test('100 of a token is the right minor units, whatever its decimals', async () => {
  for (const token of tokens.slice(2)) {
    await set(token.symbol, '100');
    expect(await token.allowance(wallet.address, spender)).toBe(100n * 10n ** BigInt(token.decimals));
  }
});

describe('a token that wants zero first', () => {
  const allowance = () => tokens[0].allowance(wallet.address, spender);

  test('goes from 5 to 10 through 0, and resumes after a kill between the two', async () => {
    expect(steps(await set('USDT', '5'))).toEqual(['approve confirmed']);
    const nonce = await chain.nonceOf(wallet.address);
    wallet.proxy.onCall((_call, next) => next().finally(wallet.kill), { methods: SENDS, times: 1 });
    await set('USDT', '10', { request_id: 'raise' }).catch(() => {});
    await wallet.restart();

    const again = await set('USDT', '10', { request_id: 'raise' });
    expect(again.data.outcome).toBe('replayed_idempotent');
    expect(steps(again)).toEqual(['reset-allowance confirmed', 'approve confirmed']);
    expect(await allowance()).toBe(10_000_000n);
    expect(await chain.nonceOf(wallet.address)).toBe(nonce + 2);
  });

  test('does so without eth_simulateV1 too', async () => {
    await set('USDT', '5');
    wallet.proxy.missingMethods('eth_simulateV1');
    expect(steps(await set('USDT', '7'))).toEqual(['reset-allowance confirmed', 'approve confirmed']);
    expect(await allowance()).toBe(7_000_000n);
  });
});
