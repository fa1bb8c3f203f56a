import { encodeFunctionData } from 'viem/utils';
import type { ChainConfig } from '../../chain/config.ts';
import { moved } from '../../chain/erc20.ts';
import { formatAmount, formatUnits } from '../../money/amount.ts';
import type { Facts } from '../../money/facts.ts';
import type { Token } from '../../money/token.ts';
import { amountDetails, amountOrMax, describeAmount, inBothUnits } from '../amounts.ts';
import { commandFor } from '../command.ts';
import type { Call, Outline, Plan, PlanContext, Protocol, Rehearsal, Terms } from '../protocol.ts';
import { explainAave } from './errors.ts';
import {
  type Change,
  formatHealth,
  mostToBorrow,
  mostToWithdraw,
  type Outlook,
  predict,
  roundHealth,
} from './health.ts';
import { notListed, poolAbi, resolveReserveToken } from './pool.ts';
import { type Holding, type Position, readPosition } from './position.ts';
import { type Risk, readRisk, type Valued } from './risk.ts';

// What supplying, withdrawing, borrowing and repaying have in common.

export type Verb = 'supply' | 'withdraw' | 'borrow' | 'repay';

export interface ActionInput {
  token: string;
  amount?: string;
  max?: boolean;
  approve?: boolean;
  /** Not in the catalog: only `aave protect` gives it. */
  while_below?: bigint;
}

export interface Action {
  token: Token;
  amount: bigint | 'max';
  approve: boolean;
  /** A repayment that is wanted only while the health factor is below this. */
  whileBelow?: bigint;
}

/** A verb's own part of a plan. */
export interface Draft {
  position: Position;
  /** What `--max` comes to now. */
  amount: bigint;
  change: Change;
  calls: Call[];
  terms: Terms;
  warnings?: string[];
}

/** A simulation in the same second as a reserve's last use skips the accrual of interest, which costs this much. */
export const poolGas = { gasGuess: 350_000n, spareGas: 120_000n };

export const variableRate = 2n;

export async function readHolding(context: PlanContext, token: Token): Promise<[Position, Holding]> {
  const position = await readPosition(context.rpc, context.chain, context.wallet);
  const holding = position.holdings.find(({ asset }) => asset === token.address);
  if (!holding) throw notListed(token, context.chain);
  return [position, holding];
}

function outline(verb: Verb, { token, amount }: Action, chain: ChainConfig): Outline {
  const much = describeAmount(token, amount);
  const sentences = {
    supply: `Supply ${much} to Aave`,
    withdraw: `Withdraw ${much} from Aave`,
    borrow: `Borrow ${much} from Aave`,
    repay: `Repay ${much} to Aave`,
  };
  return {
    kind: `aave_${verb}`,
    description: `${sentences[verb]} on ${chain.name}`,
    details: amountDetails(token, amount),
    facts: { contracts: ['aave-v3'], touches: verb === 'repay' ? [] : [token] },
  };
}

/** The pool's own answer to `getUserAccountData`, asked after the simulated calls. */
function simulated({ failed, probed }: Rehearsal): Outlook | undefined {
  const words = !failed && probed?.[0]?.ok ? probed[0].output.slice(2).match(/.{64}/g) : undefined;
  return words?.[5] ? { debtUsd: BigInt(`0x${words[1]}`), healthFactor: BigInt(`0x${words[5]}`) } : undefined;
}

type Advise = NonNullable<Facts['loan']>['advise'];

function adviser(verb: 'borrow' | 'withdraw', token: Token, risk: Risk, valued: Valued, context: PlanContext): Advise {
  return (minimum) => {
    const most = (verb === 'borrow' ? mostToBorrow : mostToWithdraw)(risk, valued, minimum);
    if (most === 0n) return { sentence: `You can ${verb} no ${token.symbol} until you supply more or repay.` };
    const command = commandFor(context, `aave ${verb} ${token.symbol} ${formatUnits(most, token.decimals)}`);
    return { sentence: `You can ${verb} up to ${formatAmount(most, token)}.`, command };
  };
}

/** The second round trip: the rehearsal, and the prices that tell the health factor without one. */
async function complete(verb: Verb, action: Action, draft: Draft, context: PlanContext): Promise<Plan> {
  const { position, amount, change, calls, terms, warnings } = draft;
  const { token } = action;
  const probe = encodeFunctionData({ abi: poolAbi, functionName: 'getUserAccountData', args: [context.wallet] });
  const [risk, rehearsal] = await Promise.all([
    readRisk(context.rpc, position, token.address),
    context.rehearse(calls, [{ to: position.pool.address, data: probe }]),
  ]);
  const valued = risk.holdings.find(({ asset }) => asset === token.address) as Valued;
  const after = simulated(rehearsal) ?? predict(risk, valued, change);
  const { kind, description, details, facts } = outline(verb, { ...action, amount }, context.chain);
  // Taking out what backs no loan, or more than is there, is no matter for the health factor.
  const backsLoan = valued.isCollateral || after.healthFactor < (risk.healthFactor / 10_000n) * 9999n;
  const isThere = amount <= valued.supplied || !rehearsal.failed;
  if (verb === 'borrow' || (verb === 'withdraw' && backsLoan && isThere)) {
    facts.loan = {
      healthFactor: roundHealth(after.healthFactor, 6),
      debtUsd: verb === 'borrow' ? after.debtUsd : undefined,
      advise: adviser(verb, token, risk, valued, context),
    };
  }
  const health = {
    health_factor: formatHealth(risk.healthFactor),
    health_factor_after: formatHealth(after.healthFactor),
  };
  return { kind, description, details: { ...details, ...health }, facts, calls, terms, warnings };
}

export function poolAction(
  verb: Verb,
  draft: (action: Action, context: PlanContext) => Promise<Draft>,
): Protocol<ActionInput, Action> {
  const paysIn = verb === 'supply' || verb === 'repay';
  return {
    serial: true,
    outline: (action, chain) => outline(verb, action, chain),
    plan: async (action, context) => complete(verb, action, await draft(action, context), context),
    explain: (output, { token }) => explainAave(output, token.symbol),

    resolve(input, { chain }) {
      const token = resolveReserveToken(chain, input.token);
      return {
        token,
        amount: amountOrMax(input, token),
        approve: input.approve ?? false,
        whileBelow: input.while_below,
      };
    },

    report({ token }, { logs, wallet }) {
      const amount = moved(logs, token.address, paysIn ? 'from' : 'to', wallet);
      if (amount === 0n)
        return { warnings: ['It succeeded but the token logged no transfer. Check `leash aave positions`.'] };
      const quantity = { token, amount };
      return {
        details: { ...amountDetails(token, amount), ...inBothUnits(paysIn ? 'debited' : 'received', quantity) },
      };
    },
  };
}
