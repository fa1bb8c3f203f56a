export type { Envelope, Refusal, Success } from '../catalog/envelope.ts';
export type { Input, OperationName, Status } from '../catalog/operations.ts';
export type { Payment } from '../catalog/payment.ts';
export type { Hello, Result } from '../catalog/results.ts';
export { type ErrorCode, errorCodes } from '../money/errors.ts';
export { openWallet, type Wallet, type WalletOptions } from './wallet.ts';
