import type { OwnerInput } from '../../catalog/owner-operations.ts';
import type { OwnerResults } from '../../catalog/owner-results.ts';
import { eventsAfter, pageSize, verifyLedger } from '../../ledger/audit.ts';
import { LeashError } from '../../money/errors.ts';
import { recordOwnerAction } from '../audit.ts';
import type { Keeper } from '../keeper.ts';

function dataOf(text: string): Record<string, unknown> {
  try {
    return JSON.parse(text);
  } catch {
    // A damaged log is the one that most needs exporting.
    return { unreadable: text };
  }
}

export function auditExport(keeper: Keeper, { after = 0 }: OwnerInput<'audit_export'>): OwnerResults['audit_export'] {
  if (after === 0) recordOwnerAction(keeper, 'audit_export');
  const page = eventsAfter(keeper.ledger, after);
  const entries = page.map((event) => ({ ...event, at: new Date(event.at).toJSON(), data: dataOf(event.data) }));
  return { entries, next: page.length < pageSize ? null : (page.at(-1)?.seq ?? null) };
}

export async function auditVerify({ ledger }: Keeper): Promise<OwnerResults['audit_verify']> {
  const damage = await verifyLedger(ledger);
  if (damage)
    throw new LeashError(
      'vault_error',
      'ledger-damaged',
      `The ledger was tampered with or damaged: ${damage}. Compare it with a backup and with \`leash history\`.`,
    );
  return { entries: ledger.revision, requests: ledger.requestCount };
}
