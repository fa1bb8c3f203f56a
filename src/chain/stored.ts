import { lookUp } from '../money/text.ts';
import type { Address, Token } from '../money/token.ts';
import type { ChainConfig } from './config.ts';
import { presets } from './presets.ts';

/** Only what the owner set, so that a newer preset still reaches them. `tokens` are those that they added. */
export interface StoredChain extends Partial<ChainConfig> {
  /** The preset's tokens that they removed. */
  unpinned?: Address[];
}

/** An unknown chain counts as a real one, so that dollar limits cover it. */
const blank = { id: 0, coin: 'ETH', testnet: false, rpc: [], blockTimeMs: 2000, tokens: [], contracts: {}, feeds: {} };

/** A later version may give a preset the name that the owner already uses for another chain. */
function presetUnder(name: string, { id }: StoredChain): Omit<ChainConfig, 'name'> {
  const preset = lookUp(presets, name);
  return preset && preset.id === (id ?? preset.id) ? preset : blank;
}

const sameSymbol = (a: Token, b: Token): boolean => a.symbol.toLowerCase() === b.symbol.toLowerCase();

/** Where the two clash the owner's token stays, because the policy's limits were written for that one. */
function chainOf(name: string, stored: StoredChain): ChainConfig {
  const preset = presetUnder(name, stored);
  const { unpinned = [], tokens: added = [], ...own } = stored;
  const clashes = (token: Token): boolean =>
    added.some((other) => other.address === token.address || sameSymbol(other, token));
  const tokens = [...preset.tokens.filter((token) => !unpinned.includes(token.address) && !clashes(token)), ...added];
  // A preset's feed belongs to the preset's token, not to whatever has that symbol now.
  const presetFeeds = [{ symbol: preset.coin, address: undefined }, ...tokens].flatMap(({ symbol, address }) => {
    const listedAs = address ? preset.tokens.find((token) => token.address === address)?.symbol : symbol;
    const feed = listedAs && lookUp(preset.feeds, listedAs);
    return feed ? [[symbol, feed]] : [];
  });
  const feeds = { ...Object.fromEntries(presetFeeds), ...own.feeds };
  return { ...preset, ...own, name, tokens, feeds, contracts: { ...preset.contracts, ...own.contracts } };
}

/** Every chain, with the owner's settings over the presets. Endpoints replace the preset's; the rest merges. */
export function chainsOf(stored: Record<string, StoredChain>): Record<string, ChainConfig> {
  const names = new Set([...Object.keys(presets), ...Object.keys(stored)]);
  return Object.fromEntries([...names].map((name) => [name, chainOf(name, lookUp(stored, name) ?? {})]));
}

export function withToken(name: string, stored: StoredChain, token: Token): StoredChain {
  const isPresets = presetUnder(name, stored).tokens.some(
    ({ symbol, address, decimals }) =>
      symbol === token.symbol && address === token.address && decimals === token.decimals,
  );
  if (isPresets) return { ...stored, unpinned: stored.unpinned?.filter((address) => address !== token.address) };
  return { ...stored, tokens: [...(stored.tokens ?? []), token] };
}

/** The owner's feed for it goes too, or it would price whatever is pinned under that symbol next. */
export function withoutToken(name: string, stored: StoredChain, { symbol, address }: Token): StoredChain {
  const isPresets = presetUnder(name, stored).tokens.some((token) => token.address === address);
  return {
    ...stored,
    tokens: stored.tokens?.filter((token) => token.address !== address),
    feeds: stored.feeds && Object.fromEntries(Object.entries(stored.feeds).filter(([priced]) => priced !== symbol)),
    unpinned: isPresets ? [...new Set([...(stored.unpinned ?? []), address])] : stored.unpinned,
  };
}
