import type { OperationName } from '../catalog/operations.ts';
import { supply, withdraw } from './aave/deposits.ts';
import { faucet } from './aave/faucet.ts';
import { borrow, repay } from './aave/loans.ts';
import { approveRevoke, approveSet } from './allowance/approve.ts';
import type { Protocol } from './protocol.ts';
import { swap } from './swap/swap.ts';
import { transfer } from './transfer/transfer.ts';
import { x402 } from './x402/x402.ts';

/** The protocol behind each write. */
export const protocols: Partial<Record<OperationName, Protocol>> = {
  send: transfer,
  approve_set: approveSet,
  approve_revoke: approveRevoke,
  swap,
  aave_faucet: faucet,
  aave_supply: supply,
  aave_withdraw: withdraw,
  aave_borrow: borrow,
  aave_repay: repay,
  x402,
};
