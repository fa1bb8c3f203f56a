import { exchange, type HttpReply } from '../../chain/http.ts';
import { invalid } from '../../money/errors.ts';
import { inert } from '../../money/text.ts';

/** What the caller asks of a seller. Any part may hold a secret, so no error quotes it. */
export interface SellerRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
}

export const maxReplyBytes = 256 * 1024;

/** Headers that steer the connection, pick another host or method, or carry a payment. */
const reserved =
  /^(host|connection|keep-alive|te|trailer|transfer-encoding|upgrade|expect|content-length|accept-encoding|forwarded|(proxy|x-forwarded|payment)-.*|x-payment(-.*)?|x-(http-)?method(-override)?)$/;

function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // Parsers disagree on where a host ends around these, so a person could read another seller than we do.
  if (!url || !/^https?:\/\/[^/\\?#\s]+([/?#][^\p{Cc}]*)?$/iu.test(text)) {
    throw invalid('bad-url', 'That is not a URL such as https://api.example.com/weather.');
  }
  if (url.username || url.password) {
    throw invalid('bad-url', 'A URL may not hold a user name or password. Send an Authorization header instead.');
  }
  url.hash = '';
  return url;
}

function parseHeaders(lines: string[]): Map<string, string> {
  const headers = new Map<string, string>();
  for (const [index, line] of lines.entries()) {
    const [, typed, value = ''] = /^ *([\w!#$%&'*+.^`|~-]+):([\t -~]*)$/.exec(line) ?? [];
    const name = typed?.toLowerCase();
    const which = `Header ${index + 1}`;
    if (!name) throw invalid('bad-header', `${which} is not "Name: value" on one line of plain ASCII.`);
    if (reserved.test(name.replaceAll('_', '-'))) {
      throw invalid('reserved-header', `${which} steers the connection or the payment, which is Leash's to do.`);
    }
    if (headers.has(name)) throw invalid('bad-header', `${which} repeats a name. Join the values in one header.`);
    headers.set(name, value.trim());
  }
  return headers;
}

export function parseRequest(input: {
  url: string;
  method?: string;
  headers?: string[];
  body?: string;
}): SellerRequest {
  const { method = 'GET', body } = input;
  const url = parseUrl(input.url.trim());
  const headers = parseHeaders(input.headers ?? []);
  if (body && method === 'GET') throw invalid('body-with-get', 'A GET has no body. Give a method, such as POST.');
  if (body && !headers.has('content-type')) {
    headers.set('content-type', /^\s*[[{]/.test(body) ? 'application/json' : 'text/plain; charset=utf-8');
  }
  // Node states no length for a DELETE, and the seller would read the body as a second request.
  if (method !== 'GET') headers.set('content-length', String(Buffer.byteLength(body ?? '')));
  return { method, url: url.href, headers: Object.fromEntries(headers), body: body || undefined };
}

/** The URL as it may be recorded: without its query, where keys travel. */
export function shownUrl({ url }: SellerRequest): string {
  const { origin, pathname, search } = new URL(url);
  return inert(origin + pathname) + (search && '?…');
}

/** Whether nobody between us and the seller can read or change the exchange. */
export const isPrivate = ({ protocol, hostname }: URL): boolean =>
  protocol === 'https:' || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

export function ask(
  { url, method, headers, body }: SellerRequest,
  timeoutMs: number,
  payment: Record<string, string> = {},
): Promise<HttpReply | 'timeout' | 'unreachable'> {
  if (!isPrivate(new URL(url))) {
    const message = `${inert(new URL(url).origin)} is plain HTTP, which anyone on the way can read and change. Use https.`;
    throw invalid('insecure-url', message);
  }
  const all = { 'user-agent': 'leash', accept: '*/*', ...headers, 'accept-encoding': 'identity', ...payment };
  return exchange(url, { method, headers: all, body, timeoutMs, maxBytes: maxReplyBytes });
}
