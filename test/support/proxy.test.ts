import { encodeFunctionData, keccak256, parseAbi, parseGwei } from 'viem';
import { generatePrivateKey, type PrivateKeyAccount, privateKeyToAccount } from 'viem/accounts';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { anvilRpc } from '../../src/sandbox/anvil-rpc.ts';
import { type Chain, startChain } from './chain.ts';
import { type FaultProxy, SENDS, startProxy } from './proxy.ts';
import { until } from './until.ts';

let chain: Chain;
let proxy: FaultProxy;
let account: PrivateKeyAccount;
beforeAll(async () => {
  chain = await startChain({ blockTime: 0 });
  proxy = await startProxy(chain.url);
});
beforeEach(async () => {
  proxy.clear();
  proxy.reset();
  account = privateKeyToAccount(generatePrivateKey());
  await chain.fund(account.address, { ETH: '1' });
});
afterAll(() => Promise.all([proxy.stop(), chain.stop()]));

const rpc = (method, ...params) => anvilRpc(`${proxy.url}/v2/key?x=1`, method, ...params);
const post = (body, signal?) => fetch(proxy.url, { method: 'POST', body: JSON.stringify(body), signal });
const call = (method, id = 1, params = []) => ({ jsonrpc: '2.0', id, method, params });
const mined = () => until(async () => (await chain.nonceOf(account.address)) === 1);

function sign({ gwei = '10', ...fields } = {}) {
  const fees = { maxFeePerGas: parseGwei(gwei), maxPriorityFeePerGas: parseGwei(gwei) };
  return account.signTransaction({ chainId: 31337, nonce: 0, gas: 21_000n, to: account.address, ...fees, ...fields });
}

test('counts exchanges that overlap as one round trip', async () => {
  proxy.onExchange(async (_exchange, next) => (await until(() => proxy.calls.length >= 3)) && next());
  await Promise.all([1, 2, 3].map(() => rpc('eth_chainId')));
  await rpc('eth_blockNumber');
  expect([proxy.exchanges.length, proxy.roundTrips(), proxy.exchanges[0].path]).toEqual([4, 2, '/v2/key?x=1']);
});

test('a fault keeps to its methods and its count, inside a batch too', async () => {
  proxy.rpcError({ code: -1, message: 'no' }, { methods: ['eth_chainId'], times: 1 });
  proxy.missingMethods('eth_gasPrice');
  const answers = await (await post(['eth_gasPrice', 'eth_chainId', 'eth_chainId'].map((m, id) => call(m, id)))).json();
  expect(answers.map(({ id, result, error }) => [id, result ?? error.code])).toEqual([
    [0, -32601],
    [1, -1],
    [2, '0x7a69'],
  ]);
  const end = proxy.wrongChainId(1);
  expect(await rpc('eth_chainId')).toBe('0x1');
  end();
  expect(await rpc('eth_chainId')).toBe('0x7a69');
});

test.each([
  ['dropped', () => proxy.dropReply({ methods: SENDS })],
  ['a 504', () => proxy.httpStatus(504, { methods: SENDS, forward: true })],
  ['hidden', () => proxy.hideReceipts()],
])('a send lands although its reply is %s', async (_name, fault) => {
  fault();
  await expect(rpc('eth_sendRawTransactionSync', await sign())).rejects.toThrow();
  expect(await chain.nonceOf(account.address)).toBe(1);
});

test('hangs until the caller gives up', async () => {
  proxy.hang();
  await expect(post(call('eth_chainId'), AbortSignal.timeout(50))).rejects.toThrow(/timeout/);
});

test('swallows a send', async () => {
  proxy.swallow();
  const raw = await sign();
  expect(await rpc('eth_sendRawTransaction', raw)).toBe(keccak256(raw));
  expect(await chain.nonceOf(account.address, 'pending')).toBe(0);
});

test('lagging reads catch up block by block', async () => {
  await chain.mine(2);
  proxy.lag(2);
  const { transactionHash, blockNumber } = await rpc('eth_sendRawTransactionSync', await sign());
  const view = async () => [
    Boolean(await rpc('eth_getTransactionReceipt', transactionHash)),
    Number(await rpc('eth_getTransactionCount', account.address, 'pending')),
    Boolean(await rpc('eth_getBlockByNumber', blockNumber, false)),
  ];
  expect(await view()).toEqual([false, 0, false]);
  const transfer = { from: account.address, to: account.address, value: 1n };
  expect((await rpc('eth_simulateV1', { blockStateCalls: [{ calls: [transfer] }] }))[0].calls[0].status).toBe('0x1');
  expect(await rpc('eth_estimateGas', transfer)).toBe('0x5208');
  await chain.mine(2);
  expect(await view()).toEqual([true, 1, true]);
});

test('limits batches and log ranges as Base does', async () => {
  proxy.batchLimit(1);
  proxy.logRangeLimit(2);
  expect((await (await post([call('eth_chainId'), call('eth_chainId', 2)])).json()).error.code).toBe(-32014);
  expect(await rpc('eth_getLogs', { fromBlock: '0x1', toBlock: '0x2' })).toEqual([]);
  expect((await post(call('eth_getLogs', 1, [{ fromBlock: '0x1', toBlock: '0x3' }]))).status).toBe(413);
});

test('refuses sends in geth’s words', async () => {
  proxy.geth();
  const send = async (fields) => rpc('eth_sendRawTransaction', await sign(fields));
  await chain.pauseMining();
  await send();
  await expect(send()).rejects.toThrow('already known');
  await expect(send({ gwei: '10.9' })).rejects.toThrow('replacement transaction underpriced');
  await send({ gwei: '11' });
  await chain.resumeMining();
  await mined();
  await expect(send()).rejects.toThrow('nonce too low: next nonce 1');
  await expect(send({ nonce: 1, value: 10n ** 19n })).rejects.toThrow('insufficient funds');
});

test('quotes an L1 fee and shows it in receipts', async () => {
  proxy.l1Fee(77n);
  const abi = parseAbi(['function getL1FeeUpperBound(uint256)', 'function getOperatorFee(uint256)']);
  const to = '0x420000000000000000000000000000000000000F';
  const ask = (functionName) => ({ to, data: encodeFunctionData({ abi, functionName, args: [100n] }) });
  expect(BigInt(await rpc('eth_call', ask('getL1FeeUpperBound')))).toBe(77n);
  const [{ calls }] = await rpc('eth_simulateV1', { blockStateCalls: [{ calls: abi.map(({ name }) => ask(name)) }] });
  expect(calls.map(({ returnData }) => BigInt(returnData))).toEqual([77n, 0n]);
  expect((await rpc('eth_sendRawTransactionSync', await sign())).l1Fee).toBe('0x4d');
});
