import type { Input } from '../../catalog/operations.ts';
import { type ChainConfig, protocolSpenders, resolveToken } from '../../chain/config.ts';
import { formatAmount, larger, maxUint256, parseUnits } from '../../money/amount.ts';
import { invalid } from '../../money/errors.ts';
import { lookUp } from '../../money/text.ts';
import { type Address, isNative, type Token } from '../../money/token.ts';
import { readPosition, withInterestMargin } from '../aave/position.ts';
import { amountDetails, describeParty } from '../amounts.ts';
import type { Outline, PlanContext, Protocol, ResolveContext } from '../protocol.ts';
import { approveCall, readAllowance, stepsToSet } from './steps.ts';

export interface Spender {
  address: Address;
  name?: string;
  /** Set when it is one of our own pinned contracts. */
  protocol?: string;
}

interface Grant {
  token: Token;
  spender: Spender;
  amount: bigint;
}

export function resolveErc20(chain: ChainConfig, name: string): Token {
  const token = resolveToken(chain, name);
  if (isNative(token)) throw invalid('no-allowance', `${token.symbol} is the chain's own coin and has no allowances.`);
  return token;
}

/** A protocol is the same spender by its name and by its address. */
export function resolveSpender(text: string, { chain, party }: Pick<ResolveContext, 'chain' | 'party'>): Spender {
  const pinned = protocolSpenders(chain);
  // People leave the version out.
  const name = text
    .trim()
    .toLowerCase()
    .replace(/^(uniswap|aave)$/, '$1-v3');
  if (['uniswap-v3', '0x', 'aave-v3'].includes(name) && !lookUp(pinned, name)) {
    throw invalid('protocol-not-on-chain', `${name} is not set up on ${chain.name}.`);
  }
  const address = lookUp(pinned, name);
  const spender = address ? { address } : party(text);
  const protocol = Object.keys(pinned).find((key) => pinned[key] === spender.address);
  return protocol ? { address: spender.address, name: protocol, protocol } : spender;
}

function grantedAmount({ amount, unlimited }: Input<'approve_set'>, token: Token): bigint {
  if (unlimited && amount !== undefined)
    throw invalid('amount-and-unlimited', 'Give an amount or unlimited, not both.');
  if (unlimited) return maxUint256;
  if (amount === undefined) throw invalid('missing-field', 'amount is missing. Give one, such as 1.5.');
  const units = parseUnits(amount, token);
  if (units === 0n)
    throw invalid('zero-amount', 'The amount must be more than 0. `leash approve revoke` sets it to 0.');
  return units;
}

function outlineGrant({ token, spender, amount }: Grant, chain: ChainConfig, cap?: bigint): Outline {
  const { address, protocol } = spender;
  const much = amount === maxUint256 ? `any amount of ${token.symbol}` : `up to ${formatAmount(amount, token)}`;
  const allowance = { spender: address, amount, protocol, cap: cap === undefined ? cap : { token, amount: cap } };
  return {
    kind: 'approve',
    description: `Let ${describeParty(spender)} take ${much} on ${chain.name}`,
    details: { spender: address, ...amountDetails(token, amount) },
    facts: protocol ? { allowance, contracts: [protocol] } : { allowance, spend: { token, amount } },
  };
}

/** The balance, or for Aave the debt if that is more. */
async function mostItCanServe({ token, spender }: Grant, context: PlanContext): Promise<bigint | undefined> {
  if (!spender.protocol) return undefined;
  const [available, position] = await Promise.all([
    context.available(token),
    spender.protocol === 'aave-v3' ? readPosition(context.rpc, context.chain, context.wallet) : undefined,
  ]);
  const debt = position?.holdings.find(({ asset }) => asset === token.address)?.borrowed ?? 0n;
  return larger(available, withInterestMargin(debt));
}

export const approveSet: Protocol<Input<'approve_set'>, Grant> = {
  serial: true,
  outline: (grant, chain) => outlineGrant(grant, chain),

  resolve(input, context) {
    const token = resolveErc20(context.chain, input.token);
    return { token, spender: resolveSpender(input.spender, context), amount: grantedAmount(input, token) };
  },

  async plan(grant, context) {
    const { token, spender, amount } = grant;
    const [present, cap] = await Promise.all([
      readAllowance(context, token, spender.address),
      mostItCanServe(grant, context),
    ]);
    const calls = stepsToSet(present, amount, context.done);
    return { ...outlineGrant(grant, context.chain, cap), calls, terms: { pay: amount } };
  },
};

type Revocation = Omit<Grant, 'amount'>;

function outlineRevocation({ token, spender }: Revocation, chain: ChainConfig): Outline {
  return {
    kind: 'revoke',
    description: `Stop ${describeParty(spender)} from taking ${token.symbol} on ${chain.name}`,
    details: { spender: spender.address, ...amountDetails(token, 0n) },
    facts: {},
  };
}

export const approveRevoke: Protocol<Input<'approve_revoke'>, Revocation> = {
  serial: true,
  outline: outlineRevocation,

  resolve: (input, context) => ({
    token: resolveErc20(context.chain, input.token),
    spender: resolveSpender(input.spender, context),
  }),

  // It is sent also when the allowance reads as zero, since that read may lag.
  async plan(revocation, context) {
    const { token, spender } = revocation;
    const calls = [approveCall('revoke', token, spender.address, 0n)];
    const [present] = await Promise.all([readAllowance(context, token, spender.address), context.rehearse(calls)]);
    const warnings = present.amount === 0n ? ['This allowance is already 0.'] : [];
    return { ...outlineRevocation(revocation, context.chain), calls, terms: {}, warnings };
  },
};
