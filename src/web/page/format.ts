// Amounts are written one way in every locale, as they are typed: a point for decimals.

/** Every digit, with thousands grouped. */
export function exact(amount: string): string {
  const [whole = '', fraction] = amount.split('.');
  return whole.replace(/\B(?=(\d{3})+$)/g, ',') + (fraction ? `.${fraction}` : '');
}

/** For a glance: the fraction is cut, never rounded up, after four digits that count. */
export function brief(amount: string): string {
  const [whole = '', fraction = ''] = amount.split('.');
  const places = whole === '0' ? fraction.search(/[1-9]/) + 4 : whole.length > 3 ? 2 : 4;
  return exact(`${whole}.${fraction.slice(0, places).replace(/0+$/, '')}`);
}

export const dollars = (amount: string): string => `$${exact(amount)}`.replace('$-', '−$');

export const shortAddress = (address: string): string => `${address.slice(0, 8)}…${address.slice(-6)}`;

export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** `14:05` today, and `Jan 2, 14:05` on any other day. */
export function moment(time: string): string {
  const date = new Date(time);
  const day = date.toDateString() === new Date().toDateString() ? {} : ({ month: 'short', day: 'numeric' } as const);
  return date.toLocaleString(undefined, { ...day, hour: 'numeric', minute: '2-digit' });
}
