import type { OwnerInput } from '../../catalog/owner-operations.ts';
import type { OwnerResults } from '../../catalog/owner-results.ts';
import { readNonce } from '../../chain/reads.ts';
import { perhapsPaid, transactionsOf } from '../../ledger/request.ts';
import { currentFreeze } from '../freeze.ts';
import type { Keeper } from '../keeper.ts';
import { type Lane, laneKey, noncesOf, setStartingNonce, unsettledIn } from '../nonces.ts';
import { end } from '../record.ts';

const forgotten =
  'The ledger does not know what those transactions were: their request ids are forgotten, so repeating one would pay again, and they count against no budget.';
const distrusted =
  'Spending and request ids that the ledger lost are forgotten. Check the limits that are left with `leash policy show`.';

interface Counted extends Lane {
  chain: string;
  account: string;
  /** The chain's count of its transactions; nothing if the endpoint did not answer. */
  nonce?: number;
}

/** Every lane that was ever used. */
function countLanes(keeper: Keeper): Promise<Counted[]> {
  const { chains, stored } = keeper.settings;
  const counts = Object.values(chains).flatMap((chain) =>
    stored.accounts
      .filter(({ address }) => noncesOf(keeper, { chainId: chain.id, from: address }))
      .map(async ({ name, address }) => {
        const nonce = await readNonce(keeper.rpc(chain), address).catch(() => undefined);
        return { chainId: chain.id, from: address, chain: chain.name, account: name, nonce };
      }),
  );
  return Promise.all(counts);
}

function missedIn(keeper: Keeper, lane: Counted): number | null {
  return lane.nonce === undefined ? null : Math.max(0, lane.nonce - (noncesOf(keeper, lane)?.next ?? 0));
}

function restartLane(keeper: Keeper, lane: Counted, wasFrozen: boolean): void {
  const { nonce } = lane;
  const known = noncesOf(keeper, lane);
  if (nonce === undefined || !known) return;
  if (nonce > known.next) {
    setStartingNonce(keeper, lane, nonce);
    for (const request of unsettledIn(keeper, lane)) if (request.hold) end(keeper, request, 'failed', perhapsPaid);
  }
  // Below our safe blocks is a reset chain or a lagging endpoint. An owner who lifts a freeze has not said which.
  const reset = nonce < known.settled && !wasFrozen;
  const signed = unsettledIn(keeper, lane).flatMap(transactionsOf);
  const next = Math.max(nonce, reset ? 0 : known.next, ...signed.map((step) => step.nonce + 1));
  keeper.ledger.commit((batch) => batch.set('nonces', laneKey(lane), { next, settled: reset ? nonce : known.settled }));
}

/** Shows what the ledger missed and, unless it is a preview, starts counting again from the chain's nonces. */
export async function unfreeze(keeper: Keeper, { preview }: OwnerInput<'unfreeze'>): Promise<OwnerResults['unfreeze']> {
  const lanes = await countLanes(keeper);
  const missed = lanes
    .map((lane) => ({ chain: lane.chain, account: lane.account, transactions: missedIn(keeper, lane) }))
    .filter(({ transactions }) => transactions !== 0);
  const was = currentFreeze(keeper) ?? null;
  const warnings = [
    ...(missed.some(({ transactions }) => transactions) ? [forgotten] : []),
    ...(was?.cause === 'tamper' ? [distrusted] : []),
  ];
  if (preview) return { was, missed, warnings };

  for (const lane of lanes) restartLane(keeper, lane, was !== null);
  keeper.ledger.commit((batch) => {
    batch.set('wallet', 'frozen', undefined);
    batch.log('owner.unfreeze', { agent: 'owner' }, { was, missed });
  });
  return { was, missed, warnings };
}
