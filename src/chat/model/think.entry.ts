import { APICallError, jsonSchema, type ModelMessage, RetryError, streamText, type ToolSet } from 'ai';
import { isLeashError, LeashError } from '../../money/errors.ts';
import type { ChatEvent } from '../events.ts';
import type { ToolCall, ToolSpec } from '../floor.ts';
import { languageModel, providerOptions } from './connect.ts';
import { cutShort, providerFailure, unreachable } from './failures.ts';
import type { Model } from './settings.ts';

// The model libraries live in this bundle alone. They only talk: no tool is handed to them to run.

globalThis.AI_SDK_LOG_WARNINGS = false;

/** A local model can take minutes to load before its first word. */
const silenceTimeoutMs = 180_000;
const maxReplyLength = 200_000;

export interface StepCall extends ToolCall {
  id: string;
}

export interface Step {
  /** The reply for the history, reasoning included. */
  messages: ModelMessage[];
  text: string;
  calls: StepCall[];
}

export interface Prompt {
  system: string;
  tools: ToolSpec[];
  messages: ModelMessage[];
  signal: AbortSignal;
  emit(event: ChatEvent): void;
  /** Only to prove that the model answers: a few tokens, and no second try. */
  trial?: boolean;
}

/** A library's error can hold the request and its headers, so only a status and a body are taken from it. */
function explained(model: Model, thrown: unknown): LeashError {
  if (isLeashError(thrown)) return thrown;
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  if (!APICallError.isInstance(error)) {
    return error instanceof Error ? cutShort(model) : providerFailure(model, { body: JSON.stringify(error) });
  }
  if (error.statusCode === undefined) return unreachable(model);
  if (error.statusCode === 200) return cutShort(model);
  return providerFailure(model, { status: error.statusCode, body: error.responseBody });
}

async function stream(model: Model, prompt: Prompt, signal: AbortSignal, heard: () => void): Promise<Step> {
  const tools: ToolSet = Object.fromEntries(
    prompt.tools.map(({ name, description, schema }) => [
      name,
      // Strict mode would make every optional field required.
      { description, inputSchema: jsonSchema(schema as Parameters<typeof jsonSchema>[0]), strict: false },
    ]),
  );
  const reply = streamText({
    model: await languageModel(model),
    system: prompt.system,
    messages: prompt.messages,
    tools,
    providerOptions,
    maxOutputTokens: prompt.trial ? 16 : Math.min(16_000, Math.floor(model.context_tokens / 4)),
    maxRetries: prompt.trial ? 0 : 1,
    abortSignal: signal,
    onError: () => undefined,
  });
  const step: Step = { messages: [], text: '', calls: [] };
  let length = 0;
  let finish = '';
  for await (const part of reply.fullStream) {
    heard();
    if (part.type === 'error') throw part.error;
    // Some libraries make up a finish for a stream that just stops. OpenAI's does not, and has no word of its own for one.
    if (part.type === 'finish' && (part.rawFinishReason || model.provider === 'openai')) finish = part.finishReason;
    if (part.type === 'tool-call') step.calls.push({ id: part.toolCallId, name: part.toolName, input: part.input });
    if (part.type === 'tool-input-delta') length += part.delta.length;
    if (part.type === 'text-delta') step.text += part.text;
    if ((part.type === 'text-delta' || part.type === 'reasoning-delta') && part.text) {
      length += part.text.length;
      prompt.emit({ type: part.type === 'text-delta' ? 'text' : 'reasoning', text: part.text });
    }
    if (length > maxReplyLength) throw cutShort(model);
  }
  // Half a reply may hold half a plan, so none of its calls is run.
  if (!['stop', 'tool-calls', ...(prompt.trial ? ['length'] : [])].includes(finish)) throw cutShort(model);
  step.messages = (await reply.response).messages.filter(({ role }) => role === 'assistant');
  if (!prompt.trial && step.text.trim() === '' && step.calls.length === 0) {
    throw new LeashError(
      'rpc_error',
      'model-said-nothing',
      'The model gave an empty reply. Try again, or choose another with `leash model`.',
    );
  }
  return step;
}

/** One streamed reply. */
export async function think(model: Model, prompt: Prompt): Promise<Step> {
  const hangUp = new AbortController();
  const silence = setTimeout(() => hangUp.abort(), silenceTimeoutMs);
  try {
    return await stream(model, prompt, AbortSignal.any([prompt.signal, hangUp.signal]), () => silence.refresh());
  } catch (thrown) {
    throw explained(model, thrown);
  } finally {
    clearTimeout(silence);
    hangUp.abort();
  }
}
