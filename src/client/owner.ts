import type { Envelope } from '../catalog/envelope.ts';
import type { Input, OperationName } from '../catalog/operations.ts';
import type { OwnerInput, OwnerOperationName } from '../catalog/owner-operations.ts';
import type { OwnerResults } from '../catalog/owner-results.ts';
import type { Result } from '../catalog/results.ts';
import { raise } from '../money/errors.ts';
import type { Connection } from './connection.ts';
import { post } from './transport.ts';

/** Runs an owner operation. It goes to the local socket with no token, whatever the connection names. */
export function ownerCall<N extends OwnerOperationName>(
  { home, sandbox }: Connection,
  name: N,
  input: OwnerInput<N>,
  passphrase?: string,
): Promise<Envelope<OwnerResults[N]>> {
  return post({ home, sandbox }, name, { input, passphrase }) as Promise<Envelope<OwnerResults[N]>>;
}

/** Runs an agent operation with the passphrase, under the request ids of the connection's agent. */
export function callAsOwner<N extends OperationName>(
  { home, sandbox, token }: Connection,
  name: N,
  input: Input<N>,
  owner: { passphrase: string; policyBypass?: boolean },
): Promise<Envelope<Result<N>>> {
  const body = { input, passphrase: owner.passphrase, policy_bypass: owner.policyBypass };
  return post({ home, sandbox, token }, name, body) as Promise<Envelope<Result<N>>>;
}

/** The data of a reply, for callers that cannot go on without it. */
export function dataOf<Data>(envelope: Envelope<Data>): Data {
  return envelope.ok ? envelope.data : raise(envelope);
}
