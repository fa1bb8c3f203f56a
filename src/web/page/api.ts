import type { Envelope } from '../../catalog/envelope.ts';
import type { InputOf } from '../../catalog/fields.ts';
import type { actions } from '../actions.ts';
import { keyHeader, type Push } from '../messages.ts';

type Actions = typeof actions;
export type Reply<N extends keyof Actions> = Awaited<ReturnType<Actions[N]>>;

const keyName = 'leash-key';

function post(path: string, body: unknown): Promise<Response> {
  const headers = { 'content-type': 'application/json', [keyHeader]: localStorage.getItem(keyName) ?? 'none' };
  return fetch(path, { method: 'POST', headers, body: JSON.stringify(body) });
}

async function exchange(path: string, body: unknown): Promise<Envelope> {
  try {
    return await (await post(path, body)).json();
  } catch {
    const message = 'The console gave no answer, so this may or may not have happened. Check before you repeat it.';
    return { ok: false, command: 'web', error: 'outcome_unknown', reason: 'no-answer', message };
  }
}

export function ask<N extends keyof Actions>(name: N, input: InputOf<Actions[N]['fields']>): Promise<Reply<N>> {
  return exchange(`/api/${name}`, input) as Promise<Reply<N>>;
}

/** Trades the link's token, if the address has one, for a login. Returns why that failed. */
export async function signIn(): Promise<string | undefined> {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return undefined;
  history.replaceState(null, '', '/');
  const reply = (await exchange('/login', { token })) as Envelope<{ key: string }>;
  if (!reply.ok) return reply.message;
  localStorage.setItem(keyName, reply.data.key);
  return undefined;
}

/** Passes on the server's pushes until they end, and says why they did. */
export async function listen(onPush: (push: Push) => void): Promise<'signed-out' | 'paused' | 'lost'> {
  const response = await post('/api/events', {}).catch(() => undefined);
  if (response?.status === 401) return 'signed-out';
  if (!response?.ok || !response.body) return 'lost';
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (;;) {
    const chunk = await reader.read().catch(() => undefined);
    if (chunk?.value === undefined) return 'lost';
    const lines = (unfinished + chunk.value).split('\n');
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      const push: Push = JSON.parse(line);
      if (push.type === 'paused') return 'paused';
      onPush(push);
    }
  }
}
