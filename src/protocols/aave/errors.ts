import { toFunctionSelector } from 'viem/utils';
import { word } from '../../chain/erc20.ts';
import { revertString } from '../../chain/simulate.ts';
import type { Failure } from '../../money/errors.ts';
import type { Hex } from '../../money/token.ts';

/** Aave reverted with the number until 3.4, and has reverted with an error of that name since. */
const errors: [code: string, name: string, words: string][] = [
  ['24', 'InvalidMintAmount', 'the amount is too small to record. Use a larger one'],
  ['25', 'InvalidBurnAmount', 'the amount is too small to record. Use a larger one, or --max'],
  ['26', 'InvalidAmount', 'the amount is zero, or more than the reserve has'],
  ['27', 'ReserveInactive', 'the TOKEN reserve is not active'],
  ['28', 'ReserveFrozen', 'the TOKEN reserve is frozen. It can only be repaid and withdrawn from'],
  ['29', 'ReservePaused', 'the TOKEN reserve is paused. Try again later'],
  ['30', 'BorrowingNotEnabled', 'TOKEN cannot be borrowed. `leash aave rates` shows what can'],
  ['32', 'NotEnoughAvailableUserBalance', 'that is more TOKEN than is supplied. --max withdraws all of it'],
  ['34', 'CollateralBalanceIsZero', 'there is no collateral. Supply some first'],
  ['35', 'HealthFactorLowerThanLiquidationThreshold', 'the health factor would be below 1. Repay or supply first'],
  ['36', 'CollateralCannotCoverNewBorrow', 'the collateral does not cover this loan. Borrow less, or supply more'],
  ['39', 'NoDebtOfSelectedType', 'there is no TOKEN debt to repay'],
  ['40', 'NoExplicitAmountToRepayOnBehalf', "another account's debt needs an exact amount"],
  ['50', 'BorrowCapExceeded', 'the borrow cap for TOKEN is reached. Borrow less, or another token'],
  ['51', 'SupplyCapExceeded', 'the supply cap for TOKEN is reached. Supply less, or another token'],
  ['53', 'DebtCeilingExceeded', 'the debt ceiling of the isolated collateral is reached'],
  [
    '57',
    'LtvValidationFailed',
    'there is no collateral to borrow against, or one with no borrowing power must go first',
  ],
  ['58', 'InconsistentEModeCategory', "TOKEN is outside this account's e-mode category"],
  ['59', 'PriceOracleSentinelCheckFailed', "borrowing is suspended while the rollup's sequencer recovers"],
  ['60', 'AssetNotBorrowableInIsolation', 'TOKEN cannot be borrowed against isolated collateral'],
  ['82', 'AssetNotListed', 'TOKEN is not one of its reserves'],
  ['89', 'SiloedBorrowingViolation', 'TOKEN cannot be borrowed together with the debt that is already there'],
  ['100', 'NotBorrowableInEMode', "TOKEN cannot be borrowed in this account's e-mode category"],
];

export function explainAave(output: Hex, symbol: string): Failure | undefined {
  const number = /^\d{1,3}$/.exec(revertString(output) ?? '')?.[0];
  const known = errors.find(([code, name]) => (number ? code === number : toFunctionSelector(`${name}()`) === output));
  if (!known && !number) return undefined;
  const [code = number, name, words = `its error ${number}`] = known ?? [];
  return {
    error: 'simulation_reverted',
    reason: `aave-${name?.replace(/(?<=.)([A-Z])(?=[a-z])/g, '-$1').toLowerCase() ?? 'error'}`,
    message: `Aave would refuse this: ${words.replace('TOKEN', symbol)}.`,
    data: { aave_error_code: code, aave_error: name },
  };
}

/** Solidity's `Panic` for an underflow: the pool has no error of its own for paying out more than it holds. */
const underflow = `0x4e487b71${word(0x11n)}`;

export function explainDryReserve(output: Hex, symbol: string): Failure | undefined {
  const message = `Aave has too little ${symbol} that is not lent out. Ask for less, or try again later.`;
  return output === underflow ? { error: 'simulation_reverted', reason: 'aave-no-liquidity', message } : undefined;
}
