import type { Input } from '../../catalog/operations.ts';
import type { Result, Transfer } from '../../catalog/results.ts';
import { assetsOf, type ChainConfig, coinOf, findToken, resolveToken } from '../../chain/config.ts';
import { type Explorer, explorerHistory, explorerUrls } from '../../chain/explorer.ts';
import { logHistory } from '../../chain/log-history.ts';
import type { History, HistoryQuery, PastTransfer } from '../../chain/past-transfer.ts';
import { readBlock } from '../../chain/reads.ts';
import { listRequests } from '../../ledger/find.ts';
import { transactionsOf } from '../../ledger/request.ts';
import { looksLike } from '../../money/address.ts';
import { formatUnits } from '../../money/amount.ts';
import { isLeashError } from '../../money/errors.ts';
import { type Address, isNative, nativeAddress, type Token } from '../../money/token.ts';
import type { Keeper } from '../keeper.ts';
import { accountsOf, contactsOf, nameOf } from '../parties.ts';
import { accountNamed, chainNamed, type Settings } from '../settings.ts';

type Found = History & { source: Result<'history'>['source']; notes: string[] };

function explorersOf({ stored: { config } }: Settings): Explorer[] {
  return (['etherscan', 'blockscout'] as const).flatMap((name) => {
    const [url, key] = [config[`${name}-url`], config[`${name}-key`]];
    return url || key ? [{ name, url: url ?? explorerUrls[name], key }] : [];
  });
}

/** The chain's own coin leaves no logs, but the ledger knows what this wallet sent of it. */
function coinSent({ ledger }: Keeper, chain: ChainConfig, account: string, query: HistoryQuery): PastTransfer[] {
  const filter = { chain: chain.name, account, token: chain.coin, status: 'confirmed', limit: query.enough };
  return listRequests(ledger, filter)
    .requests.flatMap(transactionsOf)
    .flatMap(({ call: { to, value }, outcome }) =>
      value > 0n && outcome?.hash && outcome.status === 'confirmed'
        ? { token: nativeAddress, from: query.holder, to, amount: value, hash: outcome.hash, block: outcome.block }
        : [],
    );
}

async function search(keeper: Keeper, chain: ChainConfig, account: string, query: HistoryQuery): Promise<Found> {
  const notes: string[] = [];
  for (const explorer of explorersOf(keeper.settings)) {
    try {
      return { ...(await explorerHistory(explorer, chain.id, query)), source: explorer.name, notes };
    } catch (thrown) {
      if (!isLeashError(thrown)) throw thrown;
      notes.push(`Not used: ${thrown.message}.`);
    }
  }
  const found = await logHistory(keeper.rpc(chain), query, chain.blockTimeMs);
  if (query.tokens.some(isNative)) {
    found.transfers.push(...coinSent(keeper, chain, account, query).filter(({ block }) => block >= found.fromBlock));
    const remedy = 'the owner can set etherscan-key or blockscout-key with `leash config set`';
    notes.push(
      `${chain.coin} leaves no logs, so deposits of it are missing and only this wallet's own payments show; ${remedy}.`,
    );
  }
  return { ...found, source: 'logs', notes };
}

/** Prices are not needed to tell: under a cent of a dollar token, or under a millionth of any other. */
const isDust = (amount: bigint, { decimals }: Token): boolean =>
  amount * (decimals <= 6 ? 100n : 1_000_000n) < 10n ** BigInt(decimals);

/** Anyone can send a transfer to the wallet, or one of nothing in its name, to plant an address in its history. */
function viewer(
  settings: Settings,
  chain: ChainConfig,
  holder: Address,
  all: PastTransfer[],
): (past: PastTransfer) => Transfer {
  const named = [...contactsOf(settings), ...accountsOf(settings)].map(({ address }) => address);
  const paid = all.filter(({ from, amount }) => from === holder && amount > 0n).map(({ to }) => to);
  return ({ token: address, from, to, amount, hash, block, timeMs }) => {
    const token = findToken(chain, address) ?? coinOf(chain);
    const direction = from === holder ? 'out' : 'in';
    const counterparty = direction === 'out' ? to : from;
    const flags: Transfer['flags'] = [];
    if (amount === 0n || (direction === 'in' && isDust(amount, token))) flags.push('dust');
    const suspect =
      !named.includes(counterparty) && [...named, ...paid].some((known) => looksLike(counterparty, known));
    if (suspect) flags.push('look-alike');
    return {
      direction,
      counterparty,
      counterparty_name: nameOf(settings, counterparty),
      token: token.symbol,
      amount: formatUnits(amount, token.decimals),
      amount_wei: amount.toString(),
      tx_hash: hash,
      block_number: block,
      time: timeMs ? new Date(timeMs).toISOString() : undefined,
      flags,
    };
  };
}

export async function history(keeper: Keeper, input: Input<'history'>): Promise<Result<'history'>> {
  const { settings } = keeper;
  const chain = chainNamed(settings, input.chain);
  const { name, address: holder } = accountNamed(settings, input.account);
  const tokens = input.token === undefined ? assetsOf(chain) : [resolveToken(chain, input.token)];
  const limit = input.limit || 20;
  const rpc = keeper.rpc(chain);
  const head = readBlock(rpc, 'latest').then(({ number }) => number);
  const [toBlock, { source, fromBlock, transfers, notes }] = await Promise.all([
    head,
    search(keeper, chain, name, { holder, tokens, head, enough: limit + 1 }),
  ]);
  const ours = transfers
    .filter(({ block }) => block <= toBlock)
    .filter(({ token, from, to }) => [from, to].includes(holder) && tokens.some(({ address }) => address === token))
    .sort((a, b) => b.block - a.block);
  const timeOf = (block: number): Promise<number | undefined> =>
    readBlock(rpc, block).then(
      ({ timeMs }) => timeMs,
      () => undefined,
    );
  const shown = await Promise.all(
    ours.slice(0, limit).map(async (past) => ({ ...past, timeMs: past.timeMs ?? (await timeOf(past.block)) })),
  );
  const leftOut = ours[limit];
  const completeFrom = leftOut ? Math.min(leftOut.block + 1, toBlock) : fromBlock;
  const older = leftOut
    ? '; older ones are left out by the limit'
    : fromBlock > 0
      ? '; older blocks were not searched'
      : '';
  return {
    address: holder,
    source,
    from_block: completeFrom,
    to_block: toBlock,
    note: [`Transfers of pinned assets in blocks ${completeFrom} to ${toBlock}${older}.`, ...notes].join(' '),
    transfers: shown.map(viewer(settings, chain, holder, ours)),
  };
}
