import type { IncomingMessage, RequestListener } from 'node:http';
import { type Envelope, failed } from '../../catalog/envelope.ts';
import type { Call } from '../../catalog/wire.ts';
import { invalid, LeashError } from '../../money/errors.ts';
import type { Keeper } from '../keeper.ts';
import { Rate } from '../rate.ts';
import { agentOf } from './access.ts';
import { dispatch } from './dispatch.ts';

/** For each agent, so that one's flood leaves the others their share. The socket also carries whole policies. */
const limits = {
  local: { bodyBytes: 2 ** 20, open: 512, rate: new Rate(5000, 2500) },
  remote: { bodyBytes: 2 ** 17, open: 128, rate: new Rate(200, 50) },
};
const openCalls = new Map<string, number>();

const httpStatuses: Record<string, number> = {
  'bad-token': 401,
  'token-required': 401,
  'request-too-large': 413,
  'rate-limited': 429,
};

function readCall(request: IncomingMessage, maxBytes: number): Promise<Call> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= maxBytes) chunks.push(chunk);
      else reject(invalid('request-too-large', `A request may be at most ${maxBytes / 1024} KB.`));
    });
    request.on('error', reject);
    request.on('end', () => {
      try {
        resolve(JSON.parse(Buffer.concat(chunks).toString()));
      } catch {
        reject(invalid('bad-input', 'The body is not JSON.'));
      }
    });
  });
}

async function answer(keeper: Keeper, request: IncomingMessage, name: string, local: boolean): Promise<Envelope> {
  const { authorization } = request.headers;
  const agent = agentOf(keeper, authorization, local);
  if (request.method !== 'POST' || !name)
    throw new LeashError('not_found', 'unknown-operation', 'Calls are POST /v1/OPERATION.');
  const { bodyBytes, open, rate } = local ? limits.local : limits.remote;
  // A flood must not stand between anyone and the brake.
  if (name !== 'freeze' && ((openCalls.get(agent) ?? 0) >= open || !rate.take(agent))) {
    const message =
      'This agent is calling too fast, so this call was not looked at. Repeat it shortly, with the same request id.';
    throw new LeashError('rpc_error', 'rate-limited', message);
  }
  const count = (change: number): unknown => openCalls.set(agent, (openCalls.get(agent) ?? 0) + change);
  count(1);
  try {
    const call = await readCall(request, bodyBytes);
    return await dispatch(keeper, { name, call, agent, local, hasToken: authorization !== undefined });
  } finally {
    count(-1);
  }
}

export function listenerFor(keeper: Keeper, local: boolean): RequestListener {
  return async (request, response) => {
    const name = /^\/v1\/(\w{1,40})$/.exec(request.url ?? '')?.[1] ?? '';
    const envelope = await answer(keeper, request, name, local).catch((thrown) => failed(name, thrown));
    const body = JSON.stringify(envelope);
    const status = envelope.ok ? 200 : (httpStatuses[envelope.reason] ?? 200);
    response.writeHead(status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) });
    response.end(body);
  };
}
