import type { Status } from '../../catalog/operations.ts';
import type { Payment } from '../../catalog/payment.ts';
import { type Child, h } from './dom.ts';
import { brief, capital, dollars, exact, shortAddress } from './format.ts';
import { badge, type Tone } from './widgets.ts';

export const statusLooks: Record<Status, [label: string, tone: Tone]> = {
  confirmed: ['Confirmed', 'good'],
  pending: ['Pending', 'cold'],
  awaiting_approval: ['Waiting', 'wait'],
  refused: ['Refused', 'bad'],
  denied: ['Rejected', 'plain'],
  expired: ['Expired', 'plain'],
  cancelled: ['Cancelled', 'plain'],
  reverted: ['Reverted', 'bad'],
  failed: ['Failed', 'bad'],
};

export const statusBadge = ({ status }: Payment): HTMLElement =>
  status ? badge(...statusLooks[status]) : badge('Preview');

export const amountOf = ({ amount, token }: Payment): string =>
  amount ? `${exact(amount)} ${token ?? ''}`.trim() : '';

/** A few words for a row. A shortened address is for finding a row again, never for approving it. */
export function titleOf({ kind, to, to_name, token, buy_token, url, description }: Payment): string {
  if (kind === 'swap' && buy_token) return `Swap ${token} for ${buy_token}`;
  if (url) return `Pay ${url}`;
  if (kind.endsWith('transfer') && to) return `Send to ${to_name ?? shortAddress(to)}`;
  return token ? `${capital(kind.replaceAll('_', ' '))} ${token}` : description;
}

export const mono = (text?: string): Child => text && h('span', 'mono', text);

/** The keeper's sentence, with each whole address set so that it can be checked. */
export function described(description: string): Child {
  const pieces = description.split(/(\(?\b0x[\da-fA-F]{40}\b\)?)/);
  return pieces.map((piece, index) => (index % 2 === 1 ? h('span', 'address', piece) : piece));
}

export function feeOf({ fee, fee_token, fee_usd }: Payment): Child {
  return fee && `${brief(fee)} ${fee_token ?? ''}${fee_usd ? ` (${dollars(fee_usd)})` : ''}`;
}

export function transactionOf({ tx_hash, explorer_url }: Payment): Child {
  if (!explorer_url?.startsWith('https://')) return mono(tx_hash);
  return h('a', { href: explorer_url, target: '_blank', rel: 'noopener noreferrer' }, mono(tx_hash));
}
