import { setMaxListeners } from 'node:events';
import type { ToolResultPart } from 'ai';
import type { Envelope } from '../catalog/envelope.ts';
import type { Hello } from '../catalog/results.ts';
import { isLeashError, LeashError } from '../money/errors.ts';
import { fitted, portable, tokensIn } from './context.ts';
import { toolsFor } from './floor.ts';
import { instructions, newsHeading } from './instructions.ts';
import type { Model } from './model/settings.ts';
import type { Step, StepCall } from './model/think.entry.ts';
import { forModel, runTool } from './tools.ts';
import type { Turn } from './turn.ts';

export const maxSteps = 16;
export const maxCallsPerTurn = 48;
/** More history costs money and time on every step, and a wallet's conversation rarely needs it. */
const maxHistoryTokens = 32_000;

function tooLong(): LeashError {
  const message = `The agent was stopped at its limit for one turn (${maxSteps} steps or ${maxCallsPerTurn} tool calls). Ask for less at a time.`;
  return new LeashError('aborted', 'step-limit', message);
}

/** One reply of the model's, with as much history as fits. */
async function nextStep(turn: Turn, model: Model, hello: Hello): Promise<Step> {
  const { think } = await import('./model/think.entry.ts');
  const { conversation, signal, emit } = turn;
  const system = instructions(hello, turn.ask !== undefined);
  const tools = toolsFor(hello.operations);
  let budget = Math.min(maxHistoryTokens, model.context_tokens * 0.75 - tokensIn([system, tools]));
  for (;;) {
    conversation.messages = fitted(conversation.messages, budget);
    const { messages } = conversation;
    try {
      return await think(model, { system, tools, messages, signal, emit });
    } catch (thrown) {
      // The provider knows its own limit better than our estimate does.
      budget = tokensIn(messages) / 2;
      const overflow = isLeashError(thrown) && thrown.reason === 'model-context-full';
      if (!overflow || fitted(messages, budget).length === messages.length) throw thrown;
    }
  }
}

/** Runs a step's calls in order. Each has a result from the start, so the saved history is whole at every moment. */
async function runCalls(turn: Turn, calls: StepCall[]): Promise<void> {
  const pairs = calls.map((call) => {
    const output = { type: 'text', value: 'Not run: the turn ended first.' } as const;
    const result: ToolResultPart = { type: 'tool-result', toolCallId: call.id, toolName: call.name, output };
    return { call, result };
  });
  turn.conversation.messages.push({ role: 'tool', content: pairs.map(({ result }) => result) });
  for (const { call, result } of pairs) {
    turn.signal.throwIfAborted();
    const tell = (envelope: Envelope): void => {
      result.output = { type: 'text', value: forModel(envelope) };
    };
    const envelope = await runTool(turn, call, tell);
    tell(envelope);
    if (!envelope.ok && turn.conversation.open.some(({ shown }) => shown === undefined)) {
      throw new LeashError('outcome_unknown', 'not-settled', 'The turn was ended, so that nothing is paid twice.');
    }
  }
}

/** Answers one message, and returns the model's last words. */
export async function converse(turn: Turn, model: Model, hello: Hello, text: string): Promise<string> {
  const { conversation } = turn;
  // Node leaves a listener on the signal for each call to the keeper, and would warn of a leak.
  setMaxListeners(0, turn.signal);
  const author = `${model.provider}/${model.model}`;
  if (conversation.model !== author) conversation.messages = portable(conversation.messages);
  conversation.model = author;
  const news = conversation.news.splice(0);
  // Otherwise a model would take up an old order to pay that was stopped, or that a provider's error cut short.
  if (conversation.messages.length > 0 && conversation.messages.at(-1)?.role !== 'assistant') {
    news.push('The last turn did not finish. Do none of it unless the user asks again.');
  }
  const content = news.length > 0 ? `${newsHeading}\n${news.join('\n')}\n\n[The user's message]\n${text}` : text;
  conversation.messages.push({ role: 'user', content });

  let callCount = 0;
  for (let steps = 0; steps < maxSteps; steps++) {
    turn.signal.throwIfAborted();
    const step = await nextStep(turn, model, hello);
    callCount += step.calls.length;
    if (callCount > maxCallsPerTurn) break;
    conversation.messages.push(...step.messages);
    if (step.calls.length === 0) return step.text;
    await runCalls(turn, step.calls);
  }
  throw tooLong();
}
