import { once } from 'node:events';
import { createServer } from 'node:http';
import { getAddress } from 'viem/utils';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { transferData } from '../src/chain/erc20.ts';
import { type Chain, startChain } from './support/chain.ts';
import { newAddress, startWallet, type Wallet } from './support/wallet.ts';

const marker = 'S3CRETmarker';
const twinOf = (address) => getAddress(`${address.slice(0, 6)}${'0'.repeat(32)}${address.slice(-4)}`.toLowerCase());
const summary = ({ direction, amount, token, counterparty, counterparty_name, flags }) =>
  [direction, amount, token, counterparty_name ?? counterparty, ...flags].join(' ');

let chain: Chain;
let wallet: Wallet;
let usdc: string;
const payer = newAddress();
beforeAll(async () => {
  chain = await startChain();
  wallet = await startWallet(chain, { funds: { ETH: '1' } });
  usdc = chain.deployment.tokens.USDC.address;
  const deposit = async (from, units) => {
    await chain.fund(from, { ETH: '1', USDC: '100' });
    await chain.sendAs(from, { to: usdc, data: transferData(wallet.address, units) });
  };
  await deposit(payer, 50_000_000n);
  await chain.mine(40);
  await wallet.write('send', { to: '@alice', amount: '1.5', token: 'USDC' });
  await wallet.write('send', { to: '@bob', amount: '0.25' });
  await deposit(twinOf(wallet.alice), 1n);
});
afterAll(() => Promise.all([wallet?.stop(), chain?.stop()]));

const all = () => [
  `in 0.000001 USDC ${twinOf(wallet.alice)} dust look-alike`,
  'out 0.25 ETH bob',
  'out 1.5 USDC alice',
  `in 50 USDC ${payer}`,
];
const history = async (input) => (await wallet.call('history', input)).data;

test('from logs: both directions, newest first, with poison marked and the span stated', async () => {
  const found = await history();
  expect(found.transfers.map(summary)).toEqual(all());
  expect(found).toMatchObject({ source: 'logs', from_block: 0, note: expect.stringContaining('ETH leaves no logs') });
  expect(Math.abs(Date.parse(found.transfers[0].time) - Date.now())).toBeLessThan(600_000);
  const latest = await history({ token: 'usdc', limit: 2 });
  expect(latest.transfers.map(summary)).toEqual([all()[0], all()[2]]);
  expect(latest.from_block).toBe(found.transfers[3].block_number + 1);
});

test("keeps to an endpoint's range, says where old logs end, and never shows a failure as empty", async () => {
  onTestFinished(() => wallet.proxy.clear());
  wallet.proxy.logRangeLimit(10);
  expect((await history()).transfers.map(summary)).toEqual(all());
  const oldest = Number(await chain.rpc('eth_blockNumber')) - 40;
  const archive = { error: { code: -32602, message: 'Archive requests require a personal token' } };
  wallet.proxy.onCall(({ params }, next) => (Number(params[0].fromBlock) < oldest ? archive : next()), {
    methods: ['eth_getLogs'],
  });
  const recent = await history();
  expect(recent.transfers.map(summary)).toEqual(all().slice(0, 3));
  expect([recent.from_block >= oldest, recent.note]).toEqual([true, expect.stringContaining('not searched')]);
  wallet.proxy.httpStatus(429, { methods: ['eth_getLogs'] });
  expect((await wallet.call('history')).error).toBe('rpc_error');
});

test('from an explorer: pinned assets only, and the next source when one fails', async () => {
  const row = (block, from, to, value, more) => ({
    ...{ blockNumber: `${block}`, timeStamp: '1700000000', hash: `0x${`${block}`.padStart(64, '0')}` },
    ...{ from: from.toLowerCase(), to: to.toLowerCase(), value, isError: '0', ...more },
  });
  const { address, alice } = wallet;
  const rows = {
    tokentx: [
      row(9, payer, address, '7000000', { contractAddress: newAddress(), tokenSymbol: 'USDC', tokenDecimal: '6' }),
      row(8, address, twinOf(alice), '0', { contractAddress: usdc.toLowerCase() }),
      row(5, payer, address, '2000000', {
        contractAddress: usdc.toLowerCase(),
        tokenSymbol: 'EVIL',
        tokenDecimal: '0',
      }),
    ],
    txlist: [
      row(7, address, alice, '5', { isError: '1' }),
      row(6, address, usdc, '0'),
      row(4, payer, address, `${10n ** 18n}`),
    ],
    txlistinternal: [],
  };
  const asked = [];
  let etherscanRefuses = false;
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://explorer');
    asked.push(Object.fromEntries(searchParams));
    const result =
      etherscanRefuses && pathname === '/etherscan' ? `Invalid API Key ${marker}` : rows[searchParams.get('action')];
    response.end(JSON.stringify({ status: Array.isArray(result) && result.length ? '1' : '0', message: 'OK', result }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  for (const name of ['etherscan', 'blockscout']) {
    await wallet.owner('config_set', {
      key: `${name}-url`,
      value: `http://127.0.0.1:${server.address().port}/${name}`,
    });
    await wallet.owner('config_set', { key: `${name}-key`, value: marker });
  }

  const found = await history();
  expect(found.source).toBe('etherscan');
  expect(found.transfers.map(summary)).toEqual([
    `out 0 USDC ${twinOf(alice)} dust look-alike`,
    `in 2 USDC ${payer}`,
    `in 1 ETH ${payer}`,
  ]);
  expect(asked[0]).toMatchObject({
    chainid: `${chain.deployment.chainId}`,
    module: 'account',
    address,
    apikey: marker,
  });

  etherscanRefuses = true;
  const second = await history();
  expect(second).toMatchObject({
    source: 'blockscout',
    transfers: found.transfers,
    note: expect.stringContaining('etherscan refused the key'),
  });
  rows.tokentx = Array(500).fill(rows.tokentx[0]);
  expect(await history()).toMatchObject({
    from_block: 10,
    transfers: [],
    note: expect.stringContaining('not searched'),
  });
  rows.tokentx = [{ value: '' }];
  const last = await history();
  expect(last.source).toBe('logs');
  expect(JSON.stringify([second, last])).not.toContain(marker);
});
