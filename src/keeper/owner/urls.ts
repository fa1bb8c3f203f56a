import { BlockList, isIP } from 'node:net';
import { isLoopback } from '../../catalog/wire.ts';
import { invalid } from '../../money/errors.ts';

// A URL may hold a key anywhere after its host, so no message here or elsewhere shows more than that.

export const hostOf = (url: string): string => new URL(url).host;

function isPrivate(hostname: string): boolean {
  const ranges = new BlockList();
  ranges.addSubnet('10.0.0.0', 8);
  ranges.addSubnet('100.64.0.0', 10);
  ranges.addSubnet('172.16.0.0', 12);
  ranges.addSubnet('192.168.0.0', 16);
  ranges.addSubnet('fc00::', 7, 'ipv6');
  const address = hostname.replace(/^\[|\]$/g, '');
  return isLoopback(hostname) || (isIP(address) > 0 && ranges.check(address, isIP(address) === 6 ? 'ipv6' : 'ipv4'));
}

/** Reads the URL of an endpoint, a service or the webhook. */
export function parseServiceUrl(typed: string): string {
  const text = typed.trim();
  const url = URL.canParse(text) && !/\s/.test(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'https:' && url?.protocol !== 'http:') {
    throw invalid('bad-url', 'That is not a URL that starts with https:// (or http:// on a private address).');
  }
  if (url.protocol === 'http:' && !isPrivate(url.hostname)) {
    const advice = 'Use https://; plain http is for loopback and private addresses.';
    throw invalid('insecure-url', `Anyone on the way to ${url.host} could read or change plain http. ${advice}`);
  }
  return text;
}
