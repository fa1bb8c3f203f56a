import { encodeFunctionData } from 'viem/utils';
import { findToken } from '../../chain/config.ts';
import { formatUnits, maxUint256, smaller } from '../../money/amount.ts';
import { LeashError } from '../../money/errors.ts';
import type { Token } from '../../money/token.ts';
import { readAllowance, requireFunds, stepsToCover } from '../allowance/steps.ts';
import { nothingToMove } from '../amounts.ts';
import { commandFor } from '../command.ts';
import type { Call, PlanContext } from '../protocol.ts';
import { poolAction, poolGas, readHolding } from './action.ts';
import { poolAbi as abi, poolOf, twinSuffix } from './pool.ts';

/** On a test network the usual token of that name is of no use to Aave, which surprises everyone once. */
export function requireTestToken(token: Token, needed: bigint, available: bigint, context: PlanContext): void {
  const { chain } = context;
  const usual = token.symbol.endsWith(twinSuffix) && findToken(chain, token.symbol.slice(0, -twinSuffix.length));
  if (!usual || available >= needed) return;
  const missing = formatUnits(needed - available, token.decimals);
  const command = chain.contracts.aaveFaucet && commandFor(context, `aave faucet ${usual.symbol} ${missing}`);
  throw new LeashError(
    'insufficient_funds',
    'needs-aave-test-token',
    `Aave on ${chain.name} takes its own test token, ${token.symbol} (${token.address}), not the usual ${usual.symbol}, and the wallet has too little of it. Get it from Aave's faucet${command ? `: \`${command}\`` : ''}.`,
    { suggested_command: command },
  );
}

export const supply = poolAction('supply', async ({ token, amount: asked, approve }, context) => {
  const pool = poolOf(context.chain).address;
  const [[position], allowance, available] = await Promise.all([
    readHolding(context, token),
    readAllowance(context, token, pool),
    context.available(token),
  ]);
  // What arrives between the approval and the supply is not part of "all".
  const amount = asked === 'max' ? smaller(available, context.earlier?.pay ?? available) : asked;
  requireTestToken(token, amount > 0n ? amount : 10n ** BigInt(token.decimals), available, context);
  if (amount <= 0n) throw nothingToMove(token);
  requireFunds(token, amount, available);
  const call: Call = {
    ...poolGas,
    label: 'supply',
    to: pool,
    data: encodeFunctionData({ abi, functionName: 'supply', args: [token.address, amount, context.wallet, 0] }),
    outflows: [{ token, amount }],
    allowance: { token: token.address, spender: pool },
  };
  const steps = stepsToCover(allowance, { protocol: 'aave-v3', least: amount, mayApprove: approve }, context);
  return { position, amount, change: { supplied: amount }, calls: [...steps, call], terms: { pay: amount } };
});

export const withdraw = poolAction('withdraw', async ({ token, amount: asked }, context) => {
  const [position, { supplied, depositToken }] = await readHolding(context, token);
  if (supplied === 0n) throw nothingToMove(token, 'is supplied to Aave');
  const amount = asked === 'max' ? supplied : asked;
  // Only the pool knows the deposit to the last unit at the moment that this lands.
  const args = [token.address, asked === 'max' ? maxUint256 : asked, context.wallet] as const;
  const call: Call = {
    ...poolGas,
    label: 'withdraw',
    to: position.pool.address,
    data: encodeFunctionData({ abi, functionName: 'withdraw', args }),
    inflows: [{ token, amount }],
    burns: [depositToken],
  };
  return { position, amount, change: { supplied: -amount }, calls: [call], terms: {} };
});
