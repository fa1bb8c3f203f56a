import { approveData, erc20Abi } from '../../chain/erc20.ts';
import { readContract } from '../../chain/reads.ts';
import { runCall } from '../../chain/simulate.ts';
import { formatAmount, formatUnits } from '../../money/amount.ts';
import { LeashError } from '../../money/errors.ts';
import type { Address, Token } from '../../money/token.ts';
import { commandFor } from '../command.ts';
import type { Call, PlanContext } from '../protocol.ts';

export interface Allowance {
  token: Token;
  spender: Address;
  amount: bigint;
  /** The token, like USDT, changes an allowance only to or from zero. */
  zeroFirst: boolean;
}

/** The names of the two steps that set an allowance. */
export interface Labels {
  reset: string;
  approve: string;
}

export const usualLabels: Labels = { reset: 'reset-allowance', approve: 'approve' };

const approveGas = 80_000n;

/** A trial approval finds the tokens that want zero first, on any node and in the same round trip. */
export async function readAllowance({ rpc, wallet }: PlanContext, token: Token, spender: Address): Promise<Allowance> {
  const [amount, trial] = await Promise.all([
    readContract(rpc, { address: token.address, abi: erc20Abi }, 'allowance', [wallet, spender]),
    runCall(rpc, wallet, { to: token.address, data: approveData(spender, 1n) }),
  ]);
  return { token, spender, amount, zeroFirst: amount > 0n && (!trial.ok || /^0x0+$/.test(trial.output)) };
}

export function approveCall(label: string, token: Token, spender: Address, amount: bigint): Call {
  return {
    label,
    to: token.address,
    data: approveData(spender, amount),
    allowance: { token: token.address, spender },
    returnsSuccess: true,
    gasGuess: approveGas,
  };
}

/** The calls still needed to set an allowance to `amount`. */
export function stepsToSet(present: Allowance, amount: bigint, done: readonly string[], labels = usualLabels): Call[] {
  const { token, spender, zeroFirst } = present;
  if (done.includes(labels.approve)) return [];
  const reset = zeroFirst && !done.includes(labels.reset) ? [approveCall(labels.reset, token, spender, 0n)] : [];
  return [...reset, approveCall(labels.approve, token, spender, amount)];
}

export interface Need {
  /** The spender's name in the policy. */
  protocol: string;
  /** An allowance of this much will do. */
  least: bigint;
  /** What to grant when it does not; by default `least`. */
  grant?: bigint;
  mayApprove: boolean;
  labels?: Labels;
}

/** The calls that must come before one that draws on an allowance. */
export function stepsToCover(present: Allowance, need: Need, context: PlanContext): Call[] {
  const { protocol, least, grant = least, labels = usualLabels } = need;
  if (present.amount >= least && !context.done.includes(labels.reset)) return [];
  if (need.mayApprove) return stepsToSet(present, grant, context.done, labels);
  const { token, spender, amount } = present;
  const command = commandFor(context, `approve set ${token.symbol} ${protocol} ${formatUnits(grant, token.decimals)}`);
  throw new LeashError(
    'insufficient_allowance',
    'allowance-too-low',
    `${protocol} may take ${formatAmount(amount, token)} and this needs ${formatAmount(grant, token)}. Repeat it with --approve, or first run \`${command}\`.`,
    { suggested_command: command, spender, allowance_wei: amount.toString(), needed_wei: grant.toString() },
  );
}

/** Comes before any talk of allowances: granting one would cost a fee and not help. */
export function requireFunds(token: Token, needed: bigint, available: bigint, advice = ''): void {
  if (available >= needed) return;
  const has = formatAmount(available > 0n ? available : 0n, token);
  const message = `This needs ${formatAmount(needed, token)} and ${has} is available. ${advice || 'Ask for less, or deposit more.'}`;
  throw new LeashError('insufficient_funds', 'insufficient-balance', message);
}
