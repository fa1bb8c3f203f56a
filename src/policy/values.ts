import { parseAddress } from '../money/address.ts';
import { normalDecimal, parseUnits, usdDecimals } from '../money/amount.ts';
import { invalid, type LeashError } from '../money/errors.ts';
import { didYouMean, lookUp, quoted } from '../money/text.ts';
import { protocolNames } from './policy.ts';

// Readers of the policy's single values. Each returns the value's one spelling.

const notA = (text: string, wanted: string): LeashError => invalid('bad-value', `${quoted(text)} is not ${wanted}.`);

export const orUnlimited =
  <T>(read: (text: string) => T) =>
  (text: string): T | null =>
    text.toLowerCase() === 'unlimited' ? null : read(text);

export function amount(text: string): string {
  const decimal = normalDecimal(text);
  if (decimal !== undefined) return decimal;
  throw notA(text, 'an amount. Write digits with at most one point, such as 1.5 or 1000: no comma, exponent or unit');
}

export function dollars(text: string): string {
  parseUnits(amount(text), { symbol: 'a dollar limit', decimals: usdDecimals });
  return amount(text);
}

export function healthFactor(text: string): string {
  if (parseUnits(text, { symbol: 'a health factor', decimals: 18 }) >= 10n ** 18n) return amount(text);
  throw notA(text, 'a safe health factor: below 1 a loan is liquidated');
}

export function basisPoints(text: string): number {
  if (/^\d{1,5}(\.0+)?$/.test(text) && Number(text) <= 10_000) return Number(text);
  throw notA(text, 'a whole number of basis points from 0 to 10000 (100 is 1%)');
}

export const oneOf =
  <T extends string>(choices: readonly T[]) =>
  (text: string): T => {
    const choice = choices.find((candidate) => candidate === text.toLowerCase());
    if (choice) return choice;
    throw notA(text, choices.join(' or '));
  };

export function flag(text: string): boolean {
  if (!/^(true|yes|on|false|no|off)$/i.test(text)) throw notA(text, 'true or false');
  return /^(true|yes|on)$/i.test(text);
}

const unitsMs = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };
const maxDurationMs = 21 * unitsMs.d;

/** `90s`, `10m`, `1.5 hours`, `1h30m`, or `0`. */
export function durationMs(text: string): number {
  const part = /(\d{1,9}(?:\.\d{1,3})?) ?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) ?/g;
  const lower = text.toLowerCase();
  const totalMs = [...lower.matchAll(part)].reduce(
    (ms, [, count, unit = '']) => ms + Math.round(Number(count) * (lookUp(unitsMs, unit.charAt(0)) ?? 0)),
    0,
  );
  if (text === '0' || (lower.replace(part, '') === '' && totalMs <= maxDurationMs)) return totalMs;
  throw notA(text, 'a time of at most 21 days with its unit, such as 30s, 10m, 1h or 2d');
}

export function formatDuration(ms: number): string {
  const [unit, size] = Object.entries(unitsMs).find(([, size]) => ms >= size && ms % size === 0) ?? ['s', 1000];
  return `${ms / size}${unit}`;
}

/** The name of a chain, an agent or an account. */
export function plainName(text: string): string {
  if (/^[a-z0-9][a-z0-9_-]{0,63}$/i.test(text) && !/^0x/i.test(text)) return text.toLowerCase();
  throw notA(text, 'a name. Use letters, digits, - and _, and do not start with 0x');
}

export function contactName(text: string): string {
  const name = text.replace(/^@/, '').normalize('NFC');
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,63}$/u.test(name) && !/^0x/i.test(name)) return name;
  throw notA(text, "a contact's name. The name comes before the address, and has only letters, digits, - and _");
}

export function symbol(text: string): string {
  if (/^[a-z0-9][a-z0-9._+-]{0,31}$/i.test(text) && !/^(fees|usd)$/i.test(text)) return text;
  throw notA(text, "a token's symbol, such as USDC");
}

export const assetName = (text: string): string => (/^0x[0-9a-f]{20}/i.test(text) ? parseAddress(text) : symbol(text));

export function contract(text: string): string {
  const name = protocolNames.find((protocol) => protocol === text.toLowerCase());
  if (name) return name;
  if (/^0x./i.test(text)) return parseAddress(text);
  const wanted = `${protocolNames.join(', ')} or a spender's address`;
  throw invalid('bad-value', `${quoted(text)} is not ${wanted}.${didYouMean(text, protocolNames)}`);
}

/** A path is refused, not dropped: the owner would believe that only that path can be paid. */
export function origin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw notA(text, "a seller's origin, such as https://api.example.com, with no path");
}

/** `aave borrow`, `aave.borrow` and `aave_borrow` are one operation. */
export function operation(text: string): string {
  const name = text.toLowerCase().replace(/[ ._-]+/g, '_');
  if (/^\w{1,64}$/.test(name)) return name;
  throw notA(text, 'an operation. Write a list, such as [balance, send]');
}
