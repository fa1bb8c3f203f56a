import { setTimeout as sleep } from 'node:timers/promises';
import { assetsOf, type ChainConfig } from '../chain/config.ts';
import { readFeeRates } from '../chain/fees.ts';
import { Views } from '../chain/multicall.ts';
import { type BlockTag, endpointBehind, readBalance, readNonce } from '../chain/reads.ts';
import { larger } from '../money/amount.ts';
import { isLeashError } from '../money/errors.ts';
import { type Address, isNative, type Quantity, type Token } from '../money/token.ts';
import { type Position, readPosition } from '../protocols/aave/position.ts';
import type { Funds } from '../protocols/aave/rescue.ts';
import { inFlight } from './funds.ts';
import { inMs, isPast, type Keeper } from './keeper.ts';
import { includedCount } from './nonces.ts';

/** All that an account has on a chain. */
export interface Assets {
  /** Of the coin, then each pinned token that answered. */
  balances: Quantity[];
  /** The names of what gave no balance, which is not to say that there is none. */
  unreadable: string[];
  /** The balances, less what is in flight: what `aave protect` can use. */
  funds: Funds;
  /** Absent on a chain without Aave. */
  position?: Position;
  /** The most that a unit of gas costs now. Read only while `aave protect` is armed. */
  maxFee?: bigint;
  /** How many of the account's transactions these figures include. */
  nonce: number;
}

function unlessBroken(thrown: unknown): undefined {
  if (isLeashError(thrown) && thrown.reason === 'not-a-contract') return undefined;
  throw thrown;
}

/** One round trip, once Aave's reserves are known. */
export async function readAssets(keeper: Keeper, chain: ChainConfig, from: Address, block?: BlockTag): Promise<Assets> {
  const rpc = keeper.rpc(chain);
  const views = new Views(rpc, block);
  const lane = { chainId: chain.id, from, authority: 'protect' } as const;
  const tokens = assetsOf(chain);
  const balanceOf = (token: Token): Promise<bigint | undefined> =>
    isNative(token) ? readBalance(rpc, token, from, block) : views.balance(token.address, from).catch(unlessBroken);
  const [nonce, amounts, position, rates] = await Promise.all([
    readNonce(rpc, from, block),
    Promise.all(tokens.map(balanceOf)),
    chain.contracts.aavePool && readPosition(rpc, chain, from, block),
    keeper.vault.contents.protect.some((order) => order.chain === chain.name) ? readFeeRates(rpc) : undefined,
  ]);
  const balances = tokens.flatMap((token, index) =>
    amounts[index] === undefined ? [] : { token, amount: amounts[index] },
  );
  const promised = inFlight(keeper, lane, { nonce, block: typeof block === 'number' ? block : 0 });
  const free = ({ token: { address }, amount }: Quantity) =>
    [address, larger(amount - (promised.get(address) ?? 0n), 0n)] as const;
  return {
    balances,
    unreadable: tokens.filter((_, index) => amounts[index] === undefined).map(({ symbol }) => symbol),
    funds: new Map(balances.map(free)),
    position,
    maxFee: rates?.maxFee,
    nonce,
  };
}

/** A pool that is missing or broken must not hide what the wallet itself holds. */
export async function readEvenWithoutAave(keeper: Keeper, chain: ChainConfig, from: Address): Promise<Assets> {
  const whole = await readAssets(keeper, chain, from).catch(unlessBroken);
  if (whole) return whole;
  const rest = await readAssets(keeper, { ...chain, contracts: { ...chain.contracts, aavePool: undefined } }, from);
  return { ...rest, unreadable: [...rest.unreadable, 'Aave'] };
}

const waitForLaggardMs = 20_000;

/** Waits for the endpoint to show all that the account is known to have done. */
export async function readLatestAssets(keeper: Keeper, chain: ChainConfig, from: Address): Promise<Assets> {
  const included = includedCount(keeper, { chainId: chain.id, from });
  for (const deadlineMs = inMs(waitForLaggardMs); !isPast(deadlineMs); await sleep(250)) {
    const assets = await readEvenWithoutAave(keeper, chain, from);
    if (assets.nonce >= included) return assets;
  }
  throw endpointBehind(chain.name);
}
