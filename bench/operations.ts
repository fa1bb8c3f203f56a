import { randomUUID } from 'node:crypto';
import { type OperationName, operationNames } from '../src/catalog/operations.ts';
import { startSeller } from '../src/sandbox/seller.ts';
import type { Chain } from '../test/support/chain.ts';
import type { Wallet } from '../test/support/wallet.ts';
import { startWeb } from '../test/support/web.ts';
import { interfacesOf } from './interfaces.ts';
import { expectOk, median, ms, printTable, target, timeOf } from './measure.ts';
import { quiet, tripsOf } from './trips.ts';

const samples = 3;
const delaysMs = [0, 50];

interface Row {
  name: OperationName;
  /** Makes the state that the operation needs, untimed, and gives its input. */
  input: () => Promise<object> | object;
  preview?: boolean;
  after?: () => Promise<unknown>;
}

/** Every agent operation, in an order in which each has something to act on. */
function rowsFor(wallet: Wallet, url: string): Row[] {
  const read = (name: OperationName, input = {}): Row => ({ name, input: () => input });
  const sent = (input: object) => ({ ...input, broadcast: true, request_id: randomUUID() });
  const write = (name: OperationName, input: object): Row => ({ name, input: () => sent(input) });
  const preview = (name: OperationName, input: object): Row => ({ ...read(name, input), preview: true });
  const both = (name: OperationName, input: object) => [preview(name, input), write(name, input)];
  const payment = { to: '@alice', amount: '1', token: 'USDC' };
  const stuck = async () => {
    wallet.proxy.swallow({ times: 1 });
    return sent({ id: expectOk(await wallet.write('send', { ...payment, wait: 0 })).data.request_id });
  };
  return [
    ...both('send', payment),
    write('approve_set', { token: 'USDC', spender: 'uniswap-v3', amount: '5' }),
    write('approve_revoke', { token: 'USDC', spender: 'uniswap-v3' }),
    ...both('swap', { from: 'ETH', to: 'USDC', amount: '0.01' }),
    write('aave_faucet', { token: 'WBTC', amount: '0.01' }),
    ...both('aave_supply', { token: 'WBTC', amount: '0.005', approve: true }),
    ...both('aave_borrow', { token: 'USDC', amount: '2' }),
    ...both('aave_repay', { token: 'USDC', amount: '1', approve: true }),
    ...both('aave_withdraw', { token: 'WBTC', amount: '0.0001' }),
    write('x402', { url }),
    { name: 'tx_speedup', input: stuck },
    { name: 'tx_cancel', input: stuck },
    ...(['address', 'balance', 'portfolio', 'history', 'ledger', 'policy_show', 'book_list'] as const).map((name) =>
      read(name),
    ),
    read('payment_status', { id: 'first' }),
    read('payment_wait', { id: 'first' }),
    read('approve_show', { token: 'USDC' }),
    read('aave_positions'),
    read('aave_rates'),
    { ...read('freeze'), after: () => wallet.owner('unfreeze') },
  ];
}

/** `0 ms / 50 ms`, each the median of a few runs. */
async function cell(
  wallet: Wallet,
  { input, after }: Pick<Row, 'input' | 'after'>,
  use: (input: object) => Promise<unknown>,
) {
  const medians = [];
  for (const delayMs of delaysMs) {
    const times = [];
    while (times.length < samples) {
      wallet.proxy.setDelay(0);
      const given = await input();
      wallet.proxy.setDelay(delayMs);
      times.push(await timeOf(async () => expectOk(await use(given))));
      await after?.();
    }
    medians.push(ms(median(times)));
  }
  return medians.join(' / ');
}

async function measure(wallet: Wallet, chain: Chain, url: string) {
  const { use, close } = await interfacesOf(wallet);
  const measured = [];
  for (const row of rowsFor(wallet, url)) {
    const cells = [];
    for (const through of Object.values(use)) cells.push(await cell(wallet, row, (input) => through(row.name, input)));
    await quiet(wallet, chain);
    const input = await row.input();
    const trips = await tripsOf(wallet, async () => expectOk(await use.library(row.name, input)));
    await row.after?.();
    measured.push({ row, trips, cells, isRead: !('broadcast' in input) && !row.preview });
  }
  await close();
  return measured;
}

/** The console makes no payments of its own; these are what it asks of its server. */
async function measureConsole(wallet: Wallet) {
  const web = await startWeb(wallet.env);
  const { ask } = await web.signIn(web.link);
  const actions = {
    // A filter that matches nothing has the whole ledger to rule out.
    requests_ledger: { input: () => ({ status: 'reverted' }) },
    token_list: { input: () => ({}) },
    policy_set: { input: () => ({ key: 'repeatWindow', value: '1m', preview: true }) },
    freeze: { input: () => ({}), after: () => wallet.owner('unfreeze') },
  };
  const cells = {};
  for (const [name, row] of Object.entries(actions)) cells[name] = await cell(wallet, row, (input) => ask(name, input));
  await web.stop();
  return cells;
}

export async function benchOperations(empty: Wallet, long: Wallet, chain: Chain) {
  const seller = await startSeller(chain.url, chain.deployment);
  const url = `${seller.url}/weather`;
  const results = [];
  for (const wallet of [empty, long]) {
    const { terms } = expectOk(await wallet.owner('x402_allow', { url, preview: true })).data;
    expectOk(await wallet.owner('x402_allow', { url, terms }));
    expectOk(await wallet.write('send', { to: '@bob', amount: '0.1', request_id: 'first' }));
    results.push({ agent: await measure(wallet, chain, url), web: await measureConsole(wallet) });
  }
  seller.stop();

  const [{ agent, web }, onLong] = results;
  const missing = operationNames.filter((name) => !agent.some(({ row }) => row.name === name));
  if (missing.length > 0) throw new Error(`The benchmark does not time ${missing.join(', ')}`);
  const ways = ['CLI', 'MCP', 'Library'];
  printTable(
    'Every operation (ms with 0 / 50 ms added)',
    ['', 'Trips', ...ways, ...ways.map((way) => `${way}, long ledger`)],
    agent.map(({ row, trips, cells }, index) => [
      row.name.replace('_', ' ') + (row.preview ? ', preview' : ''),
      trips,
      ...cells,
      ...onLong.agent[index].cells,
    ]),
  );
  printTable(
    'The web API (ms with 0 / 50 ms added)',
    ['', 'Empty ledger', 'Long ledger'],
    Object.keys(web).map((name) => [name, web[name], onLong.web[name]]),
  );

  const most = (rows) => rows.reduce((worst, next) => (next.trips > worst.trips ? next : worst));
  const [read, previewed] = [most(agent.filter(({ isRead }) => isRead)), most(agent.filter(({ row }) => row.preview))];
  target(
    'Any read, once warm',
    '1 trip',
    `at most ${read.trips}${read.trips > 1 ? ` (${read.row.name})` : ''}`,
    read.trips <= 1,
  );
  target('A swap or Aave preview', 'at most 2 trips', `at most ${previewed.trips}`, previewed.trips <= 2);
}
