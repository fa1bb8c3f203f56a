import { type Failure, toFailure } from '../money/errors.ts';
import { commandName } from './operations.ts';

export interface Success<Data> {
  ok: true;
  command: string;
  chain?: string;
  data: Data;
}

/** When a request exists, `data` holds its state as well as the error's own details. */
export interface Refusal extends Failure {
  ok: false;
  command: string;
  chain?: string;
}

/** Every reply, on every surface. */
export type Envelope<Data = unknown> = Success<Data> | Refusal;

export function succeeded<Data>(operation: string, data: Data, chain?: string): Success<Data> {
  return { ok: true, command: commandName(operation), chain, data };
}

export function failed(operation: string, thrown: unknown, chain?: string): Refusal {
  return { ok: false, command: commandName(operation), chain, ...toFailure(thrown) };
}
