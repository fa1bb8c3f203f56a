import type { OwnerInput } from '../../catalog/owner-operations.ts';
import type { ChainView } from '../../catalog/owner-results.ts';
import { type ChainConfig, contractNames, resolveToken } from '../../chain/config.ts';
import { l1FeeOracle, presets } from '../../chain/presets.ts';
import { askChainId, isOpStack } from '../../chain/probe.ts';
import { chainsOf, type StoredChain } from '../../chain/stored.ts';
import { parseAddress } from '../../money/address.ts';
import { invalid, LeashError } from '../../money/errors.ts';
import { didYouMean, lookUp, quoted } from '../../money/text.ts';
import { plainName, symbol } from '../../policy/values.ts';
import type { Keeper } from '../keeper.ts';
import { chainNamed, type Settings } from '../settings.ts';
import { changeVault } from './change.ts';
import { hostOf, parseServiceUrl } from './urls.ts';

type ChainInput = OwnerInput<'chain_set'>;

export function chainView({ stored }: Settings, { name, id, coin, testnet, rpc }: ChainConfig): ChainView {
  const configured = lookUp(stored.chains, name)?.rpc !== undefined;
  const isDefault = name === stored.config['default-chain'];
  return { name, chain_id: id, coin, testnet, endpoints: rpc.map(hostOf), configured, default: isDefault };
}

/** The id that every endpoint names, which must be the expected one if there is one. */
async function agreedId(urls: string[], expected: number | undefined): Promise<number | undefined> {
  const answers = await Promise.all(urls.map(async (url) => ({ host: hostOf(url), answer: await askChainId(url) })));
  let id = expected;
  for (const { host, answer } of answers) {
    if (typeof answer === 'string') {
      throw new LeashError(
        'rpc_error',
        'rpc-unavailable',
        `The endpoint at ${host} ${answer}, so nothing was changed.`,
      );
    }
    id ??= answer;
    if (answer !== id) {
      throw invalid(
        'wrong-chain',
        `The endpoint at ${host} serves chain ${answer}, not ${id}, so nothing was changed.`,
      );
    }
  }
  return id;
}

/** Budgets, nonces and request ids go by a chain's id, so a name and an id are tied for good. */
function checkIdentity({ chains }: Settings, name: string, id: number): void {
  const known = lookUp(chains, name);
  if (known && known.id !== id)
    throw invalid('wrong-chain', `${name} is chain ${known.id}. Give chain ${id} another name.`);
  const other = Object.values(chains).find((chain) => chain.id === id && chain.name !== name);
  if (other)
    throw invalid(
      'chain-exists',
      `Chain ${id} is already called ${other.name}. Use \`leash chain set ${other.name}\`.`,
    );
}

function parseContract(typed: string): [string, string] {
  const [, name = typed, address = ''] = /^([^=]*)=(.*)$/.exec(typed) ?? [];
  const known = contractNames.find((candidate) => candidate.toLowerCase() === name.trim().toLowerCase());
  if (known) return [known, parseAddress(address)];
  const form = `Write NAME=ADDRESS, with one of ${contractNames.join(', ')}.`;
  throw invalid('unknown-contract', `There is no contract ${quoted(name)}.${didYouMean(name, contractNames)} ${form}`);
}

function parseFeed(chain: ChainConfig, typed: string): [string, ChainConfig['feeds'][string]] {
  const [, name, address = '', heartbeat] = /^([^=]+)=([^:]+):([1-9]\d{0,6})$/.exec(typed.trim()) ?? [];
  if (!name) throw invalid('bad-feed', `${quoted(typed)} is not SYMBOL=ADDRESS:HEARTBEAT_SECONDS.`);
  return [resolveToken(chain, name).symbol, { address: parseAddress(address), heartbeatSeconds: Number(heartbeat) }];
}

/** The owner's settings for a chain, with everything in the input but its endpoints. */
function withSettings(name: string, stored: StoredChain, input: ChainInput): StoredChain {
  const { coin, testnet, depth, contract = [], feed = [] } = input;
  const preset = lookUp(presets, name);
  if (preset && ((coin ?? preset.coin) !== preset.coin || (testnet ?? preset.testnet) !== preset.testnet)) {
    throw invalid('preset-fixed', `The coin of ${name}, and whether it is a test network, cannot be changed.`);
  }
  const next = { ...stored, ...(coin && { coin: symbol(coin) }), ...(testnet !== undefined && { testnet }) };
  const chain = chainsOf({ [name]: next })[name] as ChainConfig;
  if (chain.tokens.some((token) => token.symbol.toLowerCase() === chain.coin.toLowerCase())) {
    throw invalid('token-exists', `${chain.coin} is a pinned token on ${name}, so it cannot also be the coin.`);
  }
  return {
    ...next,
    ...(depth !== undefined && { depth }),
    contracts: { ...stored.contracts, ...Object.fromEntries(contract.map(parseContract)) },
    feeds: { ...stored.feeds, ...Object.fromEntries(feed.map((typed) => parseFeed(chain, typed))) },
  };
}

export async function setChain(keeper: Keeper, input: ChainInput): Promise<ChainView> {
  const name = plainName(input.name.trim());
  const known = lookUp(keeper.settings.chains, name);
  const rpc = [...new Set((input.rpc ?? []).map(parseServiceUrl))];
  if (input.chain_id !== undefined) checkIdentity(keeper.settings, name, input.chain_id);
  const id = await agreedId(rpc, known?.id ?? input.chain_id);
  if (id === undefined || (!known && rpc.length === 0)) {
    const hint = didYouMean(name, Object.keys(keeper.settings.chains));
    throw invalid('missing-field', `A new chain needs an endpoint: give --rpc URL.${hint}`);
  }
  const isRollup = !known && (await isOpStack({ name, id, rpc }));

  // Read again: another change may have been made while the endpoints answered.
  const { settings } = keeper;
  checkIdentity(settings, name, id);
  const stored =
    lookUp(settings.stored.chains, name) ?? (known ? {} : { id, contracts: isRollup ? { l1FeeOracle } : {} });
  const next = withSettings(name, stored, input);
  const { coin, testnet, depth, contracts, feeds } = next;
  const data = { name, id, endpoints: rpc.map(hostOf), coin, testnet, depth, contracts, feeds };
  changeVault(keeper, 'chain_set', data, (draft) => {
    draft.chains[name] = rpc.length > 0 ? { ...next, rpc } : next;
  });
  return chainView(keeper.settings, chainNamed(keeper.settings, name));
}
