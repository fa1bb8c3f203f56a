import type { OwnerInput } from '../../catalog/owner-operations.ts';
import { type ChainConfig, findToken, resolveToken } from '../../chain/config.ts';
import { erc20Abi } from '../../chain/erc20.ts';
import { Views } from '../../chain/multicall.ts';
import { unlessReverted } from '../../chain/node-error.ts';
import { readContract } from '../../chain/reads.ts';
import { withoutToken, withToken } from '../../chain/stored.ts';
import { parseAddress } from '../../money/address.ts';
import { invalid, isLeashError } from '../../money/errors.ts';
import { type Address, isNative, type Token } from '../../money/token.ts';
import { chainProblems } from '../../policy/problems.ts';
import { symbol } from '../../policy/values.ts';
import { positionTokenAbi } from '../../protocols/aave/market.ts';
import type { Keeper } from '../keeper.ts';
import { chainNamed } from '../settings.ts';
import { changeVault } from './change.ts';

const maxDecimals = 36;

function storeToken(
  keeper: Keeper,
  action: string,
  { name }: ChainConfig,
  token: Token,
  edit: typeof withToken,
): Token {
  changeVault(keeper, action, { chain: name, ...token }, (draft) => {
    draft.chains[name] = edit(name, draft.chains[name] ?? {}, token);
  });
  return token;
}

function refuseTaken(chain: ChainConfig, ...names: string[]): void {
  const taken = names.map((name) => findToken(chain, name)).find(Boolean);
  if (taken) throw invalid('token-exists', `${taken.symbol} is already pinned on ${chain.name}, at ${taken.address}.`);
}

/** Never a guess: wrong decimals would misplace the point in every amount. */
async function readDecimals(keeper: Keeper, chain: ChainConfig, address: Address): Promise<number> {
  const decimals = await readContract(keeper.rpc(chain), { address, abi: erc20Abi }, 'decimals', []).catch((thrown) =>
    isLeashError(thrown) && thrown.reason === 'not-a-contract' ? undefined : unlessReverted(thrown),
  );
  if (decimals !== undefined && decimals <= maxDecimals) return decimals;
  const advice = 'It has no code there, or is no ERC-20 token. Check the address and the chain.';
  throw invalid('not-a-token', `${address} does not state usable decimals on ${chain.name}. ${advice}`);
}

/** Sending such a token would take collateral from a loan without `minHealthFactor` being asked. */
async function refusePositionToken(keeper: Keeper, chain: ChainConfig, address: Address): Promise<void> {
  const pool = await new Views(keeper.rpc(chain)).attempt({ address, abi: positionTokenAbi }, 'POOL', []);
  if (!pool || pool !== chain.contracts.aavePool) return;
  const message = `${address} is Aave's record of a deposit or debt. Pin the token behind it, and use \`leash aave\`.`;
  throw invalid('aave-position-token', message);
}

export async function addToken(keeper: Keeper, input: OwnerInput<'token_add'>): Promise<Token> {
  const asked = chainNamed(keeper.settings, input.chain);
  const named = { symbol: symbol(input.symbol.trim()), address: parseAddress(input.address) };
  const same = findToken(asked, named.address);
  if (same?.symbol === named.symbol) return same;
  refuseTaken(asked, named.symbol, named.address);
  const [decimals] = await Promise.all([
    readDecimals(keeper, asked, named.address),
    refusePositionToken(keeper, asked, named.address),
  ]);
  const token = { ...named, decimals };
  // Another token may have been pinned while the chain answered.
  const chain = chainNamed(keeper.settings, asked.name);
  refuseTaken(chain, token.symbol, token.address);
  return storeToken(keeper, 'token_add', chain, token, withToken);
}

export function removeToken(keeper: Keeper, input: OwnerInput<'token_remove'>): Token {
  const { policy, chains } = keeper.settings;
  const chain = chainNamed(keeper.settings, input.chain);
  const token = resolveToken(chain, input.symbol);
  if (isNative(token)) throw invalid('own-coin', `${token.symbol} is the coin of ${chain.name}, and is always there.`);
  const tokens = chain.tokens.filter((other) => other !== token);
  // Its limits would otherwise pass, unreviewed, to whatever is pinned under that symbol next.
  const without = { ...chains, [chain.name]: { ...chain, tokens } };
  if (policy && chainProblems(policy, without).length > chainProblems(policy, chains).length) {
    throw invalid('token-in-policy', `The policy has limits for ${token.symbol}. Take them out first.`);
  }
  return storeToken(keeper, 'token_remove', chain, token, withoutToken);
}
