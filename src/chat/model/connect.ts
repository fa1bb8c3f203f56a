import type { LanguageModel } from 'ai';
import { fetchDirectly } from './providers.ts';
import type { Model } from './settings.ts';

/** The provider's own library. URL and key are always given, so no variable can stand in for either. */
export async function languageModel({ provider, model, base_url, key = '' }: Model): Promise<LanguageModel> {
  const options = { baseURL: base_url, apiKey: key, fetch: fetchDirectly };
  switch (provider) {
    case 'anthropic':
      return (await import('@ai-sdk/anthropic')).createAnthropic(options)(model);
    case 'openai':
      return (await import('@ai-sdk/openai')).createOpenAI(options)(model);
    case 'deepseek':
      return (await import('@ai-sdk/deepseek')).createDeepSeek(options)(model);
    case 'openrouter':
      return (await import('@openrouter/ai-sdk-provider')).createOpenRouter(options).chat(model);
    case 'openai-compatible':
      return (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({ ...options, name: 'compatible' })(
        model,
      );
  }
}

export const providerOptions = {
  // Otherwise OpenAI keeps every conversation on its side.
  openai: { store: false },
  anthropic: { cacheControl: { type: 'ephemeral' } },
};
