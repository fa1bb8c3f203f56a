import { encodeFunctionData } from 'viem/utils';
import type { ChainConfig } from '../../chain/config.ts';
import { moved } from '../../chain/erc20.ts';
import { endpointBehind } from '../../chain/reads.ts';
import type { Token } from '../../money/token.ts';
import { amountDetails, amountOrMax, describeAmount, inBothUnits } from '../amounts.ts';
import type { Call, Outline, Plan, PlanContext, Protocol, Terms } from '../protocol.ts';
import { explainAave, explainDryReserve } from './errors.ts';
import { type Change, formatHealth, predict } from './health.ts';
import { debtOfOthers, loanFacts, simulated, worseOf } from './loan-facts.ts';
import { notListed, poolAbi, resolveReserveToken } from './pool.ts';
import { type Holding, type Position, readPosition, withInterestMargin } from './position.ts';
import { readRisk, type Valued } from './risk.ts';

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

/** The second round trip: the rehearsal, and the prices that tell the health factor without one. */
async function complete(verb: Verb, action: Action, draft: Draft, context: PlanContext): Promise<Plan> {
  const { position, amount, change, calls, warnings } = draft;
  const { token } = action;
  const probe = encodeFunctionData({ abi: poolAbi, functionName: 'getUserAccountData', args: [context.wallet] });
  const [risk, rehearsal, otherDebtUsd] = await Promise.all([
    context.atHead((block) => readRisk(context.rpc, position, token.address, block)),
    context.rehearse(calls, [{ to: position.pool.address, data: probe }]),
    verb === 'borrow' ? debtOfOthers(position, context) : 0n,
  ]);
  const valued = risk.holdings.find(({ asset }) => asset === token.address) as Valued;
  // Only `risk` is known to include the wallet's earlier steps; the position and the simulation may be from before.
  if (position.collateralUsd > withInterestMargin(risk.collateralUsd)) throw endpointBehind(context.chain.name);
  const predicted = predict(risk, valued, change);
  const after = worseOf(predicted, simulated(rehearsal));
  const { kind, description, details, facts } = outline(verb, { ...action, amount }, context.chain);
  if (verb === 'borrow' || verb === 'withdraw') {
    const reverts = Boolean(rehearsal.failed);
    facts.loan = loanFacts({ verb, token, amount, risk, valued, after, otherDebtUsd, reverts }, context);
  }
  const health = {
    health_factor: formatHealth(risk.healthFactor),
    health_factor_after: formatHealth(after.healthFactor),
  };
  const terms = { ...draft.terms, debtUsd: predicted.debtUsd - risk.debtUsd };
  return { kind, description, details: { ...details, ...health }, facts, calls, terms, warnings };
}

export function poolAction(
  verb: Verb,
  draft: (action: Action, context: PlanContext) => Promise<Draft>,
): Protocol<ActionInput, Action> {
  const paysIn = verb === 'supply' || verb === 'repay';
  return {
    serial: true,
    spansAccounts: verb === 'borrow',
    outline: (action, chain) => outline(verb, action, chain),
    plan: async (action, context) => complete(verb, action, await draft(action, context), context),
    explain: (output, { token }) =>
      explainAave(output, token.symbol) ?? (paysIn ? undefined : explainDryReserve(output, token.symbol)),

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
