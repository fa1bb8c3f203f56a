import { isLoopback } from '../../catalog/wire.ts';
import { invalid } from '../../money/errors.ts';
import type { ProviderName } from './names.ts';

export interface Provider {
  label: string;
  baseUrl: string;
  /** Where a person gets a key. */
  keysAt?: string;
  /** Assumed when the provider's list does not say. */
  contextTokens: number;
}

export const providers: Readonly<Record<ProviderName, Provider>> = {
  anthropic: {
    label: 'Claude',
    baseUrl: 'https://api.anthropic.com/v1',
    keysAt: 'console.anthropic.com',
    contextTokens: 200_000,
  },
  openai: {
    label: 'ChatGPT',
    baseUrl: 'https://api.openai.com/v1',
    keysAt: 'platform.openai.com',
    contextTokens: 128_000,
  },
  deepseek: {
    label: 'DeepSeek',
    baseUrl: 'https://api.deepseek.com',
    keysAt: 'platform.deepseek.com',
    contextTokens: 128_000,
  },
  openrouter: {
    label: 'OpenRouter',
    baseUrl: 'https://openrouter.ai/api/v1',
    keysAt: 'openrouter.ai/keys',
    contextTokens: 32_000,
  },
  'openai-compatible': { label: 'OpenAI-compatible', baseUrl: 'http://localhost:11434/v1', contextTokens: 16_000 },
};

/** Where to send requests, and with which key. */
export interface Endpoint {
  provider: ProviderName;
  base_url: string;
  key?: string;
}

/** The one spelling of a base URL. It is shown and stored in the clear, so it may hold no secret. */
export function parseBaseUrl(typed: string): string {
  const url = URL.canParse(typed.trim()) ? new URL(typed.trim()) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw invalid('bad-url', 'The URL must start with https:// or http://, as in http://localhost:11434/v1.');
  }
  if (url.username || url.password || url.search) {
    throw invalid('bad-url', 'The URL may hold no name, password or query. The key is given separately.');
  }
  return url.origin + url.pathname.replace(/(\/chat\/completions)?\/*$/, '');
}

export function checkEndpoint({ provider, base_url, key }: Endpoint): void {
  if (!key && provider !== 'openai-compatible')
    throw invalid('missing-key', `${providers[provider].label} needs an API key.`);
  if (key && !/^[\w.~+/=:|-]{1,512}$/.test(key)) {
    throw invalid('bad-key', 'That is not an API key: it has spaces, quotes or other odd characters. Copy it again.');
  }
  const url = new URL(base_url);
  if (key && url.protocol === 'http:' && !isLoopback(url.hostname)) {
    throw invalid('insecure-url', 'A key is sent only over https://, or over http:// to this machine.');
  }
}

/** A redirect would carry the key, or the conversation, to a place that the owner did not choose. */
export const fetchDirectly: typeof fetch = (url, init) => fetch(url, { ...init, redirect: 'manual' });
