import { parseAbi } from 'viem/utils';
import { divideUp, usdDecimals } from '../money/amount.ts';
import { isLeashError } from '../money/errors.ts';
import { lookUp } from '../money/text.ts';
import type { Address, Quantity, Token } from '../money/token.ts';
import type { ChainConfig, Feed } from './config.ts';
import { unlessReverted } from './node-error.ts';
import { type Block, readBlock, readContract } from './reads.ts';
import type { Rpc } from './rpc.ts';

const abi = parseAbi([
  'function latestRoundData() view returns (uint80, int256 answer, uint256 startedAt, uint256 updatedAt, uint80)',
  'function decimals() view returns (uint8)',
]);

/** Feeds catch up slowly after a rollup's sequencer has been down. */
const sequencerGraceSeconds = 3600;

/** An update that is due at the heartbeat takes a little while to land. */
const maxAgeSeconds = (heartbeat: number): number => heartbeat * 1.1 + 60;

/** The later of the two clocks: an endpoint that is stuck in the past makes an old price look fresh. */
const ageOf = (seconds: bigint, head: Block): number => Math.max(head.timeMs, Date.now()) / 1000 - Number(seconds);

/** A feed's latest answer, and whether it can be used. */
export async function readRound(rpc: Rpc, { address, heartbeatSeconds }: Feed) {
  const [[, answer, , updatedAt], decimals, head] = await Promise.all([
    readContract(rpc, { address, abi }, 'latestRoundData', []),
    readContract(rpc, { address, abi }, 'decimals', []),
    readBlock(rpc, 'latest'),
  ]);
  const ageSeconds = ageOf(updatedAt, head);
  return { answer, decimals, ageSeconds, usable: answer > 0n && ageSeconds <= maxAgeSeconds(heartbeatSeconds) };
}

export async function readSequencer(rpc: Rpc, address: Address): Promise<'up' | 'down' | 'recovering'> {
  const [[, down, since], head] = await Promise.all([
    readContract(rpc, { address, abi }, 'latestRoundData', []),
    readBlock(rpc, 'latest'),
  ]);
  if (down !== 0n || since === 0n) return 'down';
  return head.timeMs / 1000 - Number(since) < sequencerGraceSeconds ? 'recovering' : 'up';
}

/** The feeds whose answers multiply to a price in dollars. */
export const legsOf = (feed: Feed): Feed[] => [feed, ...(feed.unit ? legsOf(feed.unit) : [])];

/** Dollars (10^-8) for one whole token. Nothing, never zero, when there is no price that can be trusted now. */
export async function readPrice(rpc: Rpc, chain: ChainConfig, token: Token): Promise<bigint | undefined> {
  const feed = lookUp(chain.feeds, token.symbol);
  if (!feed) return undefined;
  const { sequencerFeed } = chain.contracts;
  try {
    const [rounds, sequencer] = await Promise.all([
      Promise.all(legsOf(feed).map((leg) => readRound(rpc, leg))),
      sequencerFeed ? readSequencer(rpc, sequencerFeed) : 'up',
    ]);
    if (sequencer !== 'up' || !rounds.every(({ usable }) => usable)) return undefined;
    const dollar = 10n ** BigInt(usdDecimals);
    const price = rounds.reduceRight((unit, { answer, decimals }) => (unit * answer) / 10n ** BigInt(decimals), dollar);
    return price > 0n ? price : undefined;
  } catch (thrown) {
    // An endpoint's failure says nothing of the feed, and is worth another try.
    return isLeashError(thrown) && thrown.reason === 'not-a-contract' ? undefined : unlessReverted(thrown);
  }
}

/** Rounds up, so that many tiny payments cannot slip under a dollar limit. */
export function usdValue({ token, amount }: Quantity, price: bigint): bigint {
  return divideUp(amount * price, 10n ** BigInt(token.decimals));
}
