// One real payment, made as any agent would make it: the wallet's policy decides.
import { randomUUID } from 'node:crypto';
import { readReceipt } from '../../src/chain/reads.ts';
import type { Rpc } from '../../src/chain/rpc.ts';
import { confirm, declined } from '../../src/cli/prompt.ts';
import { call } from '../../src/client/agent.ts';
import { type Connection, connectionFromEnv } from '../../src/client/connection.ts';
import { dataOf, ownerCall } from '../../src/client/owner.ts';
import { invalid } from '../../src/money/errors.ts';
import { until } from '../support/until.ts';
import { fail, ok, type Verdict } from './report.ts';

/** The least that a token with six decimals can pay. */
const amount = '0.000001';
const waitSeconds = 120;

export interface PayOptions {
  to: string;
  token?: string;
  yes?: boolean;
  sandbox?: boolean;
}

/** The wallet pays through its own endpoints, and those too must be ones that the user named. */
async function endpointsOf(connection: Connection, { name, id }: Rpc['chain']): Promise<string[]> {
  const { chains } = dataOf(await ownerCall(connection, 'chain_list', {}));
  const chain = chains.find((known) => known.name === name && known.chain_id === id);
  if (chain?.configured) return chain.endpoints;
  const fix = name === 'sandbox' ? 'Add --sandbox.' : `Set one with \`leash chain set ${name} --rpc -\`.`;
  throw invalid('no-endpoint', `The wallet has no endpoint of its own for ${name}. ${fix}`);
}

export async function pay(rpc: Rpc, { to, token, yes, sandbox }: PayOptions): Promise<Verdict> {
  const connection = { ...connectionFromEnv({ sandbox }), url: undefined };
  const endpoints = await endpointsOf(connection, rpc.chain);
  const input = { chain: rpc.chain.name, to, token, amount, memo: 'live check' };
  const preview = dataOf(await call(connection, 'send', input));
  const id = `live-${randomUUID().slice(0, 8)}`;
  console.log(`\nThe wallet in ${connection.home} will make request ${id}, through ${endpoints.join(', ')}:`);
  console.log(`${preview.description}\nThe fee is at most ${preview.fee_max} ${preview.fee_token}.\n`);
  if (!yes && !process.stderr.isTTY) return fail('Nothing was paid: off a terminal, --pay needs --yes.');
  if (!yes && !(await confirm('Pay?'))) throw declined();

  const sent = await call(connection, 'send', { ...input, broadcast: true, request_id: id, wait: waitSeconds });
  if (!sent.ok) return fail(sent.message);
  const { status, tx_hash: hash, fee, fee_token } = sent.data;
  if (status !== 'confirmed' || !hash)
    return fail(`It is still ${status}. Follow it with \`leash payment wait ${id}\`.`);
  const receipt = await until(() => readReceipt(rpc, hash), { intervalMs: 1000 }).catch(() => undefined);
  if (!receipt?.ok) return fail(`The wallet has ${hash} as confirmed, but this endpoint does not.`);
  return ok(`${hash} is in block ${receipt.block}, for a fee of ${fee} ${fee_token}`);
}
