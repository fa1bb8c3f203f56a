import type { ProtectOrder } from '../../vault/contents.ts';
import type { Keeper } from '../keeper.ts';
import { logFault } from '../log.ts';
import { type Lane, laneKey } from '../nonces.ts';
import { tellOwner } from '../webhook.ts';

export type Alert = 'protect_unfunded' | 'protect_failed';

/** One dip of the health factor. It is in the ledger, so that a restart neither forgets nor repeats it. */
export interface Episode {
  /** A repayment was made that could not reach the target alone, so more may follow above the trigger. */
  unfinished?: true;
  told?: Alert[];
}

export const episodeOf = (keeper: Keeper, lane: Lane): Episode => keeper.ledger.get('protect', laneKey(lane)) ?? {};

export function setEpisode(keeper: Keeper, lane: Lane, episode: Episode): void {
  if (JSON.stringify(episode) === JSON.stringify(episodeOf(keeper, lane))) return;
  keeper.ledger.commit((batch) => batch.set('protect', laneKey(lane), episode));
}

const headlines: Record<Alert, string> = { protect_unfunded: 'lacks the funds', protect_failed: 'is unable' };

/** Tells the audit log and the webhook, once in an episode. */
export function alertOwner(keeper: Keeper, lane: Lane, order: ProtectOrder, alert: Alert, message: string): void {
  const { told = [], ...episode } = episodeOf(keeper, lane);
  if (told.includes(alert)) return;
  const { account, chain } = order;
  const text = `Leash: \`aave protect\` ${headlines[alert]} to guard ${account}'s loan on ${chain}. See \`leash aave positions\`.`;
  tellOwner(keeper, alert, text, { account, chain, message });
  try {
    keeper.ledger.commit((batch) => {
      batch.set('protect', laneKey(lane), { ...episode, told: [...told, alert] });
      batch.log(alert, { agent: 'protect', account, chain }, { message });
    });
  } catch (thrown) {
    // A full disk must not end the watch.
    logFault(thrown);
  }
}
