import { Agent as HttpAgent, request as httpRequest } from 'node:http';

export interface HttpReply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Buffer;
  /** The body was longer than `maxBytes` and stops there. */
  truncated: boolean;
}

export interface HttpOptions {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  /** For the whole exchange, so that a trickling reply ends too. */
  timeoutMs: number;
  maxBytes: number;
}

const pooling = { keepAlive: true, timeout: 55_000 };
const plainAgent = new HttpAgent(pooling);
let secureAgent: HttpAgent | undefined;

/**
 * One exchange on a warm connection. It follows no redirect. No reply is `timeout` or `unreachable`
 * rather than an error, because Node's errors quote the address and a URL may hold a key.
 */
export function exchange(url: string, options: HttpOptions): Promise<HttpReply | 'timeout' | 'unreachable'> {
  const https = url.toLowerCase().startsWith('https:') ? process.getBuiltinModule('node:https') : undefined;
  if (https) secureAgent ??= new https.Agent(pooling);
  const { method = 'GET', headers, body, timeoutMs, maxBytes } = options;
  return new Promise((resolve) => {
    const finish = (result: HttpReply | 'timeout' | 'unreachable', abandon = true): void => {
      clearTimeout(timer);
      resolve(result);
      if (abandon) request.destroy();
    };
    const agent = https ? secureAgent : plainAgent;
    const request = (https?.request ?? httpRequest)(url, { method, headers, agent }, (response) => {
      const chunks: Buffer[] = [];
      let size = 0;
      const reply = (): HttpReply => ({
        status: response.statusCode ?? 0,
        headers: response.headers,
        body: Buffer.concat(chunks, Math.min(size, maxBytes)),
        truncated: size > maxBytes,
      });
      response.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size > maxBytes) finish(reply());
      });
      response.on('end', () => finish(reply(), false));
      response.on('error', () => finish('unreachable'));
    });
    const timer = setTimeout(() => finish('timeout'), timeoutMs);
    request.on('error', () => finish('unreachable'));
    request.end(body);
  });
}
