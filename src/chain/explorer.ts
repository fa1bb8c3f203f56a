import { setTimeout as sleep } from 'node:timers/promises';
import { getAddress } from 'viem/utils';
import { LeashError } from '../money/errors.ts';
import { type Hex, isNative, nativeAddress } from '../money/token.ts';
import { exchange } from './http.ts';
import type { History, HistoryQuery, PastTransfer } from './past-transfer.ts';

/** Etherscan V2, or Blockscout's copy of its API. The URL and the key are secrets. */
export interface Explorer {
  name: keyof typeof explorerUrls;
  url: string;
  key?: string;
}

export const explorerUrls = {
  etherscan: 'https://api.etherscan.io/v2/api',
  blockscout: 'https://api.blockscout.com/v2/api',
} as const;

type Row = Partial<Record<string, string>>;

/** Well over the longest reply, since rows of unpinned tokens and of plain calls are dropped. */
const pageRows = 500;
/** Free keys are limited by the second. */
const rateLimitPauseMs = 1100;

/** An explorer's own words can echo the key, so they only choose among ours. */
function troubleOf(status: number, words: string): string {
  if (status === 429 || /rate limit|too many/i.test(words)) return 'is limiting our rate';
  if (/chain/i.test(words)) return 'does not serve this chain, or not on this plan';
  if (status === 401 || status === 403 || /key/i.test(words)) return 'refused the key';
  return status === 200 ? 'gave no usable answer' : `answered HTTP ${status}`;
}

async function askOnce(url: URL): Promise<Row[] | string> {
  const reply = await exchange(url.href, { timeoutMs: 10_000, maxBytes: 8 * 2 ** 20 });
  if (typeof reply === 'string') return reply === 'timeout' ? 'timed out' : 'could not be reached';
  try {
    // Errors come with HTTP 200, and an empty list with status "0": only the type of `result` tells them apart.
    const { result, message } = JSON.parse(reply.body.toString());
    return reply.status === 200 && Array.isArray(result) ? result : troubleOf(reply.status, `${message} ${result}`);
  } catch {
    return troubleOf(reply.status, '');
  }
}

const failure = ({ name }: Explorer, trouble: string): LeashError =>
  new LeashError('rpc_error', 'explorer-unavailable', `${name} ${trouble}`);

async function ask(explorer: Explorer, parameters: Record<string, string | number | undefined>): Promise<Row[]> {
  const url = new URL(explorer.url);
  const all = { module: 'account', sort: 'desc', page: 1, offset: pageRows, ...parameters, apikey: explorer.key };
  for (const [name, value] of Object.entries(all)) if (value !== undefined) url.searchParams.set(name, `${value}`);
  let answer = await askOnce(url);
  if (answer === troubleOf(429, '')) answer = await sleep(rateLimitPauseMs).then(() => askOnce(url));
  if (typeof answer === 'string') throw failure(explorer, answer);
  return answer;
}

function whole(text: string | undefined): bigint {
  if (!/^\d{1,78}$/.test(text ?? '')) throw new RangeError();
  return BigInt(text ?? '');
}

/** A row's symbol and decimals are the token's own claims, and are never read. */
function parseRow(row: Row, action: string): PastTransfer[] {
  const isToken = action === 'tokentx';
  const amount = whole(row.value);
  if (row.isError === '1' || (!isToken && amount === 0n)) return [];
  const hash = row.hash ?? row.transactionHash ?? '';
  if (!/^0x[0-9a-f]{64}$/i.test(hash)) throw new RangeError();
  return [
    {
      token: isToken ? getAddress(row.contractAddress ?? '') : nativeAddress,
      from: getAddress(row.from ?? ''),
      to: getAddress(row.to || (row.contractAddress ?? '')),
      amount,
      hash: hash as Hex,
      block: Number(whole(row.blockNumber)),
      timeMs: new Date(Number(whole(row.timeStamp)) * 1000).getTime() || undefined,
    },
  ];
}

export async function explorerHistory(explorer: Explorer, chainId: number, query: HistoryQuery): Promise<History> {
  const erc20s = query.tokens.filter((token) => !isNative(token));
  const actions = [
    ...(erc20s.length > 0 ? ['tokentx'] : []),
    ...(query.tokens.some(isNative) ? ['txlist', 'txlistinternal'] : []),
  ];
  const lists = await Promise.all(
    actions.map(async (action): Promise<History> => {
      const contractaddress = action === 'tokentx' && erc20s.length === 1 ? erc20s[0]?.address : undefined;
      const span = { startblock: 0, endblock: 9_999_999_999 };
      const rows = await ask(explorer, { chainid: chainId, action, address: query.holder, contractaddress, ...span });
      try {
        // A full page may end in the middle of a block.
        const fromBlock = rows.length >= pageRows ? Number(whole(rows.at(-1)?.blockNumber)) + 1 : 0;
        return { fromBlock, transfers: rows.flatMap((row) => parseRow(row, action)) };
      } catch {
        throw failure(explorer, 'gave rows that cannot be read');
      }
    }),
  );
  const fromBlock = Math.max(...lists.map((list) => list.fromBlock));
  return { fromBlock, transfers: lists.flatMap((list) => list.transfers).filter(({ block }) => block >= fromBlock) };
}
