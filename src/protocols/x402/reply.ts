import type { SellerReply } from '../../catalog/payment.ts';
import type { HttpReply } from '../../chain/http.ts';
import { LeashError } from '../../money/errors.ts';
import { inert } from '../../money/text.ts';
import { ask, type SellerRequest } from './request.ts';

const challengeTimeoutMs = 15_000;
/** An error page is kept only for what it explains. */
const maxErrorBytes = 4096;

export const isSuccess = ({ status }: HttpReply): boolean => status >= 200 && status < 300;

function asText(bytes: Buffer, truncated: boolean): string | undefined {
  try {
    // As a stream, a character that the cut has split is dropped instead of spoiling the whole.
    const text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes, { stream: truncated });
    return text.includes('\0') ? undefined : text;
  } catch {
    return undefined;
  }
}

/** A reply as data. The body stays exact; each surface escapes it for its own reader. */
export function replyOf(reply: HttpReply): SellerReply {
  const bytes = isSuccess(reply) ? reply.body : reply.body.subarray(0, maxErrorBytes);
  const truncated = reply.truncated || bytes.length < reply.body.length;
  const text = asText(bytes, truncated);
  const { location, 'content-type': type = '' } = reply.headers;
  return {
    untrusted: true,
    status: reply.status,
    content_type: inert(String(type), 100),
    location: location && inert(String(location), 2048),
    encoding: text === undefined ? 'base64' : 'utf8',
    body: text ?? bytes.toString('base64'),
    truncated,
  };
}

function failureOf(reply: HttpReply): LeashError {
  const { status } = reply;
  const answered = `The seller answered HTTP ${status} instead of naming a price, so nothing was paid.`;
  const data = { response: replyOf(reply) };
  if (status >= 300 && status < 400) {
    const advice = "Redirects are never followed; ask for the new URL yourself if it is a listed seller's.";
    return new LeashError('validation_error', 'seller-redirected', `${answered} ${advice}`, data);
  }
  if (status >= 500 || status === 429 || status === 408) {
    return new LeashError('rpc_error', 'seller-failed', `${answered} Try again later.`, data);
  }
  const error = status === 404 || status === 410 ? 'not_found' : 'validation_error';
  return new LeashError(error, 'seller-refused', `${answered} Check the URL, method, headers and body.`, data);
}

/** Makes the request without paying. Returns a 402 or a success, and throws anything else. */
export async function askUnpaid(request: SellerRequest): Promise<HttpReply> {
  const reply = await ask(request, challengeTimeoutMs);
  if (typeof reply === 'string') {
    const what = reply === 'timeout' ? `did not answer in ${challengeTimeoutMs / 1000} s` : 'could not be reached';
    const doubt =
      request.method === 'GET' ? '' : ` If it takes this ${request.method} for free, it may have acted on it.`;
    throw new LeashError('rpc_error', `seller-${reply}`, `The seller ${what}, so nothing was paid.${doubt}`);
  }
  if (reply.status === 402 || isSuccess(reply)) return reply;
  throw failureOf(reply);
}
