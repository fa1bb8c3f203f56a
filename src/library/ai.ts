import { jsonSchema, type ToolSet, tool } from 'ai';
import type { Envelope } from '../catalog/envelope.ts';
import { inputSchema } from '../catalog/fields.ts';
import { operationNames, operations } from '../catalog/operations.ts';
import { agentRules } from '../catalog/skill.ts';
import { openWallet, type WalletOptions } from './wallet.ts';

/** Rules for the system prompt: preview first, one request id per purchase, no way round a refusal. */
export const walletInstructions: string = agentRules.join('\n');

/**
 * The operations that this agent's policy enables, as Vercel AI SDK tools; all of them while the wallet is locked.
 * Each returns the envelope, a refusal too, so that the model can read why.
 */
export async function walletTools(options: WalletOptions = {}): Promise<ToolSet> {
  const wallet = openWallet(options);
  const greeting = await wallet.hello();
  const offered = operationNames.filter((name) => !greeting.ok || greeting.data.operations.includes(name));
  const tools = offered.map((name) => {
    const run = wallet[name] as (input: unknown, options: { signal?: AbortSignal }) => Promise<Envelope>;
    const described = tool({
      description: operations[name].description,
      // A schema with no validator: the keeper checks the input, as for every other surface.
      inputSchema: jsonSchema<unknown>(inputSchema(operations[name].fields) as Parameters<typeof jsonSchema>[0]),
      // Left unsaid, OpenAI's Responses API makes a model fill in every optional field.
      strict: false,
      execute: (input, { abortSignal }) => run(input, { signal: abortSignal }),
    });
    return [name, described];
  });
  return Object.fromEntries(tools);
}
