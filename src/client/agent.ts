import type { Envelope } from '../catalog/envelope.ts';
import type { Input, OperationName } from '../catalog/operations.ts';
import type { Hello, Result } from '../catalog/results.ts';
import type { Connection } from './connection.ts';
import { post } from './transport.ts';

/** Runs an agent operation. The keeper checks the input, so every surface gets the same verdict. */
export function call<N extends OperationName>(
  connection: Connection,
  name: N,
  input: Input<N>,
  signal?: AbortSignal,
): Promise<Envelope<Result<N>>> {
  return post(connection, name, { input }, signal) as Promise<Envelope<Result<N>>>;
}

export function hello(connection: Connection, signal?: AbortSignal): Promise<Envelope<Hello>> {
  return post(connection, 'hello', { input: {} }, signal) as Promise<Envelope<Hello>>;
}
