import type { OwnerInput } from '../../catalog/owner-operations.ts';
import type { OwnerResults } from '../../catalog/owner-results.ts';
import { readNonce } from '../../chain/reads.ts';
import { transactionsOf } from '../../ledger/request.ts';
import { currentFreeze } from '../freeze.ts';
import type { Keeper } from '../keeper.ts';
import { laneKey, noncesOf, setStartingNonce, unsettledIn } from '../nonces.ts';
import { end } from '../record.ts';

const forgotten =
  'The ledger does not know what those transactions were: their request ids are forgotten, so repeating one would pay again, and they count against no budget.';
const distrusted =
  'Spending and request ids that the ledger lost are forgotten. Check the limits that are left with `leash policy show`.';
const perhapsPaid = {
  error: 'aborted',
  reason: 'ledger-distrusted',
  message:
    'The ledger had missed transactions while this waited, so it was ended. Check on the chain whether it was paid before making it again.',
} as const;

/** Shows what the ledger missed and, unless it is a preview, starts counting again from the chain's nonces. */
export async function unfreeze(keeper: Keeper, { preview }: OwnerInput<'unfreeze'>): Promise<OwnerResults['unfreeze']> {
  const { settings, ledger } = keeper;
  const lanes = Object.values(settings.chains)
    .flatMap((chain) =>
      settings.stored.accounts.map((account) => ({ chain, account, chainId: chain.id, from: account.address })),
    )
    .filter((lane) => noncesOf(keeper, lane));
  const read = await Promise.all(
    lanes.map(async (lane) => ({
      ...lane,
      nonce: await readNonce(keeper.rpc(lane.chain), lane.from).catch(() => undefined),
    })),
  );
  const counted = read.map((lane) => ({
    ...lane,
    missed: lane.nonce === undefined ? null : Math.max(0, lane.nonce - (noncesOf(keeper, lane)?.next ?? 0)),
  }));
  const missed = counted
    .filter((lane) => lane.missed !== 0)
    .map((lane) => ({ chain: lane.chain.name, account: lane.account.name, transactions: lane.missed }));
  const was = currentFreeze(keeper) ?? null;
  const warnings = [
    ...(missed.some(({ transactions }) => transactions) ? [forgotten] : []),
    ...(was?.cause === 'tamper' ? [distrusted] : []),
  ];
  if (preview) return { was, missed, warnings };

  for (const lane of counted) {
    if (lane.nonce === undefined) continue;
    if (lane.missed) setStartingNonce(keeper, lane, lane.nonce);
    for (const request of unsettledIn(keeper, lane))
      if (lane.missed && request.hold) end(keeper, request, 'failed', perhapsPaid);
    const signed = unsettledIn(keeper, lane)
      .flatMap(transactionsOf)
      .map(({ nonce }) => nonce + 1);
    const known = noncesOf(keeper, lane) ?? { next: 0, settled: 0 };
    // Only a chain that was reset is below what we saw in safe blocks, and only then does the count go down.
    const next = Math.max(lane.nonce, ...signed, lane.nonce < known.settled && !was ? 0 : known.next);
    const settled = Math.min(known.settled, lane.nonce);
    ledger.commit((batch) => batch.set('nonces', laneKey(lane), { next, settled }));
  }
  ledger.commit((batch) => {
    batch.set('wallet', 'frozen', undefined);
    batch.log('owner.unfreeze', { agent: 'owner' }, { was, missed });
  });
  return { was, missed, warnings };
}
