import { toolsFor } from '../floor.ts';
import { providerFailure, unreachable } from './failures.ts';
import { checkEndpoint, type Endpoint, fetchDirectly, providers } from './providers.ts';
import type { Model } from './settings.ts';

export interface Listed {
  id: string;
  contextTokens?: number;
}

interface Row {
  id?: unknown;
  created?: number;
  context_length?: number;
  max_input_tokens?: number;
  max_model_len?: number;
  supported_parameters?: string[];
}

const timeoutMs = 20_000;
/** OpenAI's list does not say what a model is for. */
const notForChat = /embed|tts|whisper|dall-e|image|audio|realtime|transcribe|moderation|sora|davinci|babbage/;

/** The provider's own list, newest first, less the models that cannot call tools. */
export async function listModels(endpoint: Endpoint): Promise<Listed[]> {
  checkEndpoint(endpoint);
  const { provider, base_url, key } = endpoint;
  const anthropic = provider === 'anthropic';
  const headers: Record<string, string> = anthropic
    ? { 'x-api-key': key ?? '', 'anthropic-version': '2023-06-01' }
    : { ...(key && { authorization: `Bearer ${key}` }) };
  const url = `${base_url}/models${anthropic ? '?limit=1000' : ''}`;
  const { status, body } = await fetchDirectly(url, { headers, signal: AbortSignal.timeout(timeoutMs) })
    .then(async (response) => ({ status: response.status, body: await response.text() }))
    .catch(() => Promise.reject(unreachable(endpoint)));
  if (status !== 200) throw providerFailure(endpoint, { status, body });
  try {
    // Ollama's list is null until a model has been pulled.
    return ((JSON.parse(body).data ?? []) as Row[])
      .filter(({ id }) => typeof id === 'string' && /^[!-~]{1,200}$/.test(id) && !notForChat.test(id))
      .filter((row) => row.supported_parameters?.includes('tools') ?? true)
      .sort((a, b) => (b.created ?? 0) - (a.created ?? 0))
      .map((row) => ({
        id: String(row.id),
        contextTokens: row.context_length ?? row.max_input_tokens ?? row.max_model_len,
      }));
  } catch {
    throw providerFailure(endpoint, { status });
  }
}

/** A list proves no credit, and OpenRouter's needs no key, so the proof is a real reply of a few tokens. */
export async function proveModel(endpoint: Endpoint, { id, contextTokens }: Listed): Promise<Model> {
  checkEndpoint(endpoint);
  const model = {
    ...endpoint,
    model: id,
    context_tokens: Number(contextTokens) || providers[endpoint.provider].contextTokens,
  };
  const { think } = await import('./think.entry.ts');
  const messages = [{ role: 'user', content: 'Say OK.' } as const];
  const signal = new AbortController().signal;
  await think(model, {
    system: 'Answer in one word.',
    // A model that takes no tools is refused now, not at the first message.
    tools: toolsFor(['book_list']),
    messages,
    signal,
    emit: () => undefined,
    trial: true,
  });
  return model;
}
