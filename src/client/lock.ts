import { setTimeout as sleep } from 'node:timers/promises';
import { type Envelope, failed } from '../catalog/envelope.ts';
import type { OwnerResults } from '../catalog/owner-results.ts';
import { LeashError } from '../money/errors.ts';
import { hello } from './agent.ts';
import type { Connection } from './connection.ts';
import { ownerCall } from './owner.ts';

const stopTimeoutMs = 30_000;

/** Stops the keeper, and returns once it is gone, so that an `unlock` can follow at once. */
export async function lockWallet({ home, sandbox }: Connection): Promise<Envelope<OwnerResults['lock']>> {
  const reply = await ownerCall({ home, sandbox }, 'lock', {});
  if (!reply.ok) return reply;
  for (const deadline = Date.now() + stopTimeoutMs; Date.now() < deadline; await sleep(10)) {
    const answer = await hello({ home });
    if (!answer.ok && answer.error === 'vault_error') return reply;
  }
  return failed('lock', new LeashError('vault_error', 'keeper-did-not-stop', 'The keeper has not stopped. Try again.'));
}
