import type { Context, MiddlewareHandler } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { failed } from '../catalog/envelope.ts';
import { LeashError } from '../money/errors.ts';
import { keyHeader } from './messages.ts';

const safetyHeaders = {
  'content-security-policy': [
    "default-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "object-src 'none'",
    "worker-src 'none'",
    // The browser itself then refuses to turn a string into markup.
    "require-trusted-types-for 'script'",
  ].join('; '),
  'cache-control': 'no-store',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

export function refuse(context: Context, status: ContentfulStatusCode, reason: string, message: string): Response {
  const error = status === 401 || status === 403 ? 'unauthorized' : status === 404 ? 'not_found' : 'validation_error';
  return context.json(failed('web', new LeashError(error, reason, message)), status);
}

/** Turns away whatever another site, or another server on this machine, can make a browser send. */
export function guard(port: number): MiddlewareHandler {
  const hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${port}`).host);
  return async (context, next) => {
    for (const [name, value] of Object.entries(safetyHeaders)) context.header(name, value);
    const { host = '', origin, 'content-type': type = '', [keyHeader]: key } = context.req.header();
    if (!hosts.includes(host)) return refuse(context, 403, 'wrong-host', `This page is served only as ${hosts[0]}.`);
    if (origin !== undefined && origin !== `http://${host}`) {
      return refuse(context, 403, 'wrong-origin', 'Only the console itself may call this server.');
    }
    if (context.req.method !== 'GET' && context.req.method !== 'HEAD') {
      if (!key) return refuse(context, 403, 'missing-header', `A POST needs the ${keyHeader} header.`);
      if (!/^application\/json\s*(;|$)/i.test(type)) return refuse(context, 415, 'not-json', 'A POST must be JSON.');
    }
    return next();
  };
}
