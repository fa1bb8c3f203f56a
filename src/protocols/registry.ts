import type { OperationName } from '../catalog/operations.ts';
import type { Protocol } from './protocol.ts';
import { transfer } from './transfer/transfer.ts';

/** The protocol behind each write. */
export const protocols: Partial<Record<OperationName, Protocol>> = {
  send: transfer,
};
