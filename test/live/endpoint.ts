// Which chain an endpoint serves, and which of the methods that the wallet can do without it has.
import type { ChainConfig } from '../../src/chain/config.ts';
import { NodeError } from '../../src/chain/node-error.ts';
import { askChainId } from '../../src/chain/probe.ts';
import { readBlock, toHex } from '../../src/chain/reads.ts';
import type { Rpc } from '../../src/chain/rpc.ts';
import { trace } from '../../src/chain/simulate.ts';
import { type Check, fail, ok, type Verdict, warn } from './report.ts';

const nobody = '0x000000000000000000000000000000000000dEaD';

export async function checkChainId(url: string, { name, id }: ChainConfig): Promise<Verdict> {
  const answer = await askChainId(url);
  if (answer === id) return ok(`${id}`);
  return fail(`The endpoint ${typeof answer === 'string' ? answer : `serves chain ${answer}, and ${name} is ${id}`}.`);
}

/** No node takes empty bytes for a transaction, but one that has the method refuses them in other words. */
function hasSyncSend(rpc: Rpc): Promise<unknown> {
  const refusedBytes = (thrown: unknown): boolean => thrown instanceof NodeError && !thrown.isMissingMethod;
  return rpc.readAlone('eth_sendRawTransactionSync', ['0x']).catch(refusedBytes);
}

async function hasLogs(rpc: Rpc): Promise<boolean> {
  const block = toHex((await readBlock(rpc, 'latest')).number);
  return Array.isArray(await rpc.readAlone('eth_getLogs', [{ address: nobody, fromBlock: block, toBlock: block }]));
}

const optional: [name: string, has: (rpc: Rpc) => Promise<unknown>, without: string][] = [
  [
    'eth_simulateV1',
    (rpc) => trace(rpc, nobody, [{ to: nobody, data: '0x' }]),
    'payments are rehearsed with eth_call, and 0x is not used',
  ],
  ['eth_sendRawTransactionSync', hasSyncSend, 'receipts are polled for'],
  ['eth_maxPriorityFeePerGas', (rpc) => rpc.read('eth_maxPriorityFeePerGas'), 'the tip comes from eth_gasPrice'],
  ['eth_getLogs', hasLogs, 'history needs an explorer key'],
  ['safe block', (rpc) => readBlock(rpc, 'safe'), 'payments settle by depth'],
];

export function methodChecks(rpc: Rpc): Check[] {
  return optional.map(([name, has, without]) => [
    name,
    async () => ((await has(rpc).catch(() => false)) ? ok('served') : warn(`not served: ${without}`)),
  ]);
}
