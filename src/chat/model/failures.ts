import { LeashError } from '../../money/errors.ts';
import { quoted } from '../../money/text.ts';
import { type Endpoint, providers } from './providers.ts';

/** What is known of a provider's failure. With no status, it could not be reached or it failed mid-stream. */
export interface Symptom {
  status?: number;
  body?: string;
}

function nameOf({ provider, base_url }: Endpoint): string {
  return provider === 'openai-compatible' ? `The server at ${new URL(base_url).host}` : providers[provider].label;
}

const failure = (reason: string, message: string): LeashError =>
  new LeashError('rpc_error', `model-${reason}`, message);

export function cutShort(endpoint: Endpoint): LeashError {
  return failure(
    'cut-short',
    `${nameOf(endpoint)} broke off its reply, so that part was not acted on. Ask it to go on.`,
  );
}

export function unreachable(endpoint: Endpoint): LeashError {
  const advice = 'Check the network, or that the server is running; `leash model` changes it.';
  return failure('unreachable', `Nothing answers at ${new URL(endpoint.base_url).host}. ${advice}`);
}

/** The provider's own sentence. Some echo the key, whole or in part, so long runs of such characters go. */
function explanation({ key }: Endpoint, body: string): string {
  const sentence = /"(?:message|error)"\s*:\s*"((?:[^"\\]|\\.)*)"/.exec(body)?.[1];
  if (!sentence) return '';
  const bare = (key ? sentence.replaceAll(key, '…') : sentence).replace(/\S*\*{3,}\S*|[\w\\/+=-]{28,}/g, '…');
  return ` It says: ${quoted(bare.replace(/\\(.)/g, '$1'), 240)}`;
}

/** Turns a provider's failure into a sentence that says what to do. */
export function providerFailure(endpoint: Endpoint, { status, body = '' }: Symptom): LeashError {
  const name = nameOf(endpoint);
  const says = (pattern: RegExp): boolean => pattern.test(body.slice(0, 4000));
  if (status === 402 || says(/insufficient[_ ](quota|balance|credits)|credit balance/i)) {
    return failure(
      'no-credit',
      `${name} says that the account has no credit. Top it up there, or choose another with \`leash model\`.`,
    );
  }
  if (status === 401 || status === 403) {
    return failure('bad-key', `${name} did not accept the API key. Give a working one with \`leash model\`.`);
  }
  if (status === 429 || says(/rate[_ ]limit/i)) {
    return failure('rate-limited', `${name} is limiting how often it is called. Wait a minute, then try again.`);
  }
  if (status === 413 || says(/context[_ ](length|window|size)|prompt is too long/i)) {
    return failure(
      'context-full',
      'This turn is too long for the model. Ask for less at a time, or choose a larger one with `leash model`.',
    );
  }
  if (status === undefined || status >= 500) {
    return failure(
      'unavailable',
      `${name} is having trouble${status ? ` (HTTP ${status})` : ''}. Try again in a moment.`,
    );
  }
  if (status < 400)
    return failure(
      'bad-url',
      `${name} did not answer as a model API does (HTTP ${status}). Check the URL with \`leash model\`.`,
    );
  const advice =
    status === 404
      ? 'Check the model and the URL with `leash model`.'
      : 'Try /new, or another model with `leash model`.';
  return failure(
    'refused',
    `${name} refused the request (HTTP ${status}). ${advice}${explanation(endpoint, body.slice(0, 4000))}`,
  );
}
