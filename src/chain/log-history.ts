import { isLeashError, LeashError } from '../money/errors.ts';
import { type Hex, isNative } from '../money/token.ts';
import { movements, transferTopic, word } from './erc20.ts';
import { NodeError } from './node-error.ts';
import type { History, HistoryQuery, PastTransfer } from './past-transfer.ts';
import { type BlockTag, parseLogs, quantity, tagOf, toHex } from './reads.ts';
import type { Rpc } from './rpc.ts';

interface RawLog {
  transactionHash: Hex;
  blockNumber: Hex;
  logIndex: Hex;
  blockTimestamp?: Hex;
}

/** The limits that endpoints commonly put on one call, in blocks. */
const spans = [10_000, 2000, 500, 100, 10];
const maxCalls = 24;
const maxScanMs = 10_000;

/** From each chain's last scan: the widest span that was served, and the head at the time. */
const lastScans = new WeakMap<Rpc, { level: number; head: number; atMs: number }>();

async function readWindow(
  rpc: Rpc,
  query: HistoryQuery,
  fromBlock: number,
  toBlock: BlockTag,
): Promise<PastTransfer[]> {
  const address = query.tokens.filter((token) => !isNative(token)).map((token) => token.address);
  const holder = `0x${word(query.holder)}`;
  const range = { address, fromBlock: toHex(fromBlock), toBlock: tagOf(toBlock) };
  const sides = await Promise.all(
    [[holder], [null, holder]].map((side) =>
      rpc.readAlone<RawLog[]>('eth_getLogs', [{ ...range, topics: [transferTopic, ...side] }]),
    ),
  );
  if (!sides.every(Array.isArray) || !sides.flat().every((log) => /^0x[0-9a-f]{64}$/i.test(log?.transactionHash))) {
    throw new LeashError('rpc_error', 'rpc-malformed', 'The endpoint gave no usable logs. Try again, or set another.');
  }
  // A transfer to oneself is on both sides.
  const logs = new Map(sides.flat().map((log) => [`${log.transactionHash} ${log.logIndex}`, log]));
  return [...logs.values()]
    .sort((a, b) => Number(b.logIndex) - Number(a.logIndex))
    .flatMap((log) => {
      const timeMs = new Date(Number(log.blockTimestamp) * 1000).getTime() || undefined;
      const place = { hash: log.transactionHash, block: Number(quantity(log.blockNumber, 'log')), timeMs };
      return movements(parseLogs([log])).map((movement) => ({ ...movement, ...place }));
    });
}

/** The newest window, asked for together with the head by guessing where that is now. Nothing if the guess was bad. */
async function readAhead(rpc: Rpc, query: HistoryQuery, blockTimeMs: number): Promise<History | undefined> {
  const last = lastScans.get(rpc);
  if (!last) return undefined;
  const guess = last.head + (performance.now() - last.atMs) / blockTimeMs;
  const fromBlock = Math.max(0, Math.floor(guess - (spans[last.level] ?? 1) * 0.9));
  const transfers = await readWindow(rpc, query, fromBlock, 'latest').catch(() => undefined);
  return transfers && fromBlock <= (await query.head) ? { fromBlock, transfers } : undefined;
}

/** Token transfers from the node's logs, newest first, as far back as the endpoint and a few seconds allow. */
export async function logHistory(rpc: Rpc, query: HistoryQuery, blockTimeMs: number): Promise<History> {
  if (query.tokens.every(isNative)) return { fromBlock: 0, transfers: [] };
  const [head, newest] = await Promise.all([query.head, readAhead(rpc, query, blockTimeMs)]);
  const history = newest ?? { fromBlock: head + 1, transfers: [] };
  const stopAtMs = performance.now() + maxScanMs;
  let level = lastScans.get(rpc)?.level ?? 0;
  for (let calls = 0; history.fromBlock > 0 && history.transfers.length < query.enough; calls++) {
    const hasSome = history.fromBlock <= head;
    if (hasSome && (calls >= maxCalls || performance.now() > stopAtMs)) break;
    const fromBlock = Math.max(0, history.fromBlock - (spans[level] ?? 1));
    try {
      history.transfers.push(...(await readWindow(rpc, query, fromBlock, history.fromBlock - 1)));
      history.fromBlock = fromBlock;
    } catch (thrown) {
      // Some endpoints keep only recent logs, and then no smaller span helps.
      if (hasSome && isLeashError(thrown)) break;
      if (!(thrown instanceof NodeError) || ++level === spans.length) throw thrown;
    }
  }
  lastScans.set(rpc, { level, head, atMs: performance.now() });
  return history;
}
