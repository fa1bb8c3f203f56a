import { type Freeze, freezeIn, tampered } from '../ledger/freeze.ts';
import { inert } from '../money/text.ts';
import type { Keeper } from './keeper.ts';

/** A freeze that could not be written still holds, until the disk takes it or the owner lifts it. */
let unwritten: Freeze | undefined;

function freeze(keeper: Keeper, wanted: Freeze): Freeze {
  const present = keeper.ledger.frozen;
  // A request to freeze must not hide that the keeper found tampering.
  if (present && (present.cause === 'tamper' || wanted.cause === 'request')) return present;
  unwritten = unwritten?.cause === 'tamper' ? unwritten : wanted;
  const next = unwritten;
  keeper.ledger.commit((batch) => freezeIn(batch, next));
  unwritten = undefined;
  return next;
}

export function freezeOnRequest(keeper: Keeper, agent: string, reason = 'no reason given'): Freeze {
  return freeze(keeper, { cause: 'request', by: agent, reason: inert(reason), at: new Date().toISOString() });
}

export function freezeOnTampering(keeper: Keeper, reason: string): Freeze {
  return freeze(keeper, tampered(reason));
}

/** The freeze in force, after a look at the ledger's files. */
export function currentFreeze(keeper: Keeper): Freeze | undefined {
  keeper.ledger.checkFiles();
  if (unwritten) freeze(keeper, unwritten);
  unwritten = undefined;
  return keeper.ledger.frozen;
}
