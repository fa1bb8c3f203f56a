import { parseAbi } from 'viem/utils';
import { divideUp, usdDecimals } from '../money/amount.ts';
import { isLeashError } from '../money/errors.ts';
import { lookUp } from '../money/text.ts';
import type { Quantity, Token } from '../money/token.ts';
import type { ChainConfig } from './config.ts';
import { readBlock, readContract } from './reads.ts';
import type { Rpc } from './rpc.ts';

const abi = parseAbi([
  'function latestRoundData() view returns (uint80, int256 answer, uint256 startedAt, uint256 updatedAt, uint80)',
  'function decimals() view returns (uint8)',
]);

/** Feeds catch up slowly after a rollup's sequencer has been down. */
const sequencerGraceSeconds = 3600;

/** An update that is due at the heartbeat takes a little while to land. */
const maxAgeSeconds = (heartbeat: number): number => heartbeat * 1.1 + 60;

/** Dollars (10^-8) for one whole token. Nothing, never zero, when there is no price that can be trusted now. */
export async function readPrice(rpc: Rpc, chain: ChainConfig, token: Token): Promise<bigint | undefined> {
  const feed = lookUp(chain.feeds, token.symbol);
  if (!feed) return undefined;
  const { sequencerFeed } = chain.contracts;
  try {
    const [[, answer, , updatedAt], decimals, head, sequencer] = await Promise.all([
      readContract(rpc, { address: feed.address, abi }, 'latestRoundData', []),
      readContract(rpc, { address: feed.address, abi }, 'decimals', []),
      readBlock(rpc, 'latest'),
      sequencerFeed && readContract(rpc, { address: sequencerFeed, abi }, 'latestRoundData', []),
    ]);
    if (sequencer) {
      const [, down, since] = sequencer;
      if (down !== 0n || since === 0n || head.timeMs / 1000 - Number(since) < sequencerGraceSeconds) return undefined;
    }
    // The later of the two clocks: an endpoint that is stuck in the past makes an old price look fresh.
    const ageSeconds = Math.max(head.timeMs, Date.now()) / 1000 - Number(updatedAt);
    const price = (answer * 10n ** BigInt(usdDecimals)) / 10n ** BigInt(decimals);
    return price > 0n && ageSeconds <= maxAgeSeconds(feed.heartbeatSeconds) ? price : undefined;
  } catch (thrown) {
    if (isLeashError(thrown)) return undefined;
    throw thrown;
  }
}

/** Rounds up, so that many tiny payments cannot slip under a dollar limit. */
export function usdValue({ token, amount }: Quantity, price: bigint): bigint {
  return divideUp(amount * price, 10n ** BigInt(token.decimals));
}
