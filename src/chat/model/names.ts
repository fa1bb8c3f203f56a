// Apart from the providers' details, because every command loads this with the table of commands.
export const providerNames = ['anthropic', 'openai', 'deepseek', 'openrouter', 'openai-compatible'] as const;
export type ProviderName = (typeof providerNames)[number];
