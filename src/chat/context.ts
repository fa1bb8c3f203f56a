import type { ModelMessage, TextPart, ToolCallPart } from 'ai';

/** Bytes, so that scripts with about a token a character count for more. Hex is dense, hence the low ratio. */
export const tokensIn = (value: unknown): number => Math.ceil(Buffer.byteLength(JSON.stringify(value)) / 2.5);

/** Cuts a list before each message of that role. */
function splitAt(role: ModelMessage['role'], messages: ModelMessage[]): ModelMessage[][] {
  const groups: ModelMessage[][] = [];
  for (const message of messages) {
    if (message.role === role || groups.length === 0) groups.push([]);
    groups.at(-1)?.push(message);
  }
  return groups;
}

/** The newest groups that fit, and always the last. */
function newest(groups: ModelMessage[][], budgetTokens: number): ModelMessage[][] {
  let used = 0;
  const tooOld = groups.findLastIndex((group) => {
    used += tokensIn(group);
    return used > budgetTokens;
  });
  return groups.slice(Math.min(tooOld + 1, groups.length - 1));
}

/**
 * Drops the oldest turns, whole, so a tool call never loses its result or its reasoning. The present turn is never
 * cut: a model that forgot a payment it had just made would make it again.
 */
export function fitted(messages: ModelMessage[], budgetTokens: number): ModelMessage[] {
  return newest(splitAt('user', messages), budgetTokens).flat();
}

/**
 * The history for another model. One model's reasoning and signatures mean nothing to the next, and providers refuse
 * each other's call ids (`functions.send:0`, or one id used twice) and text that is only white space.
 */
export function portable(messages: ModelMessage[]): ModelMessage[] {
  let calls = 0;
  let results = 0;
  // Each call has its result, in the same order. Nine letters and digits is a form that every provider takes.
  const id = (count: number): string => `call${String(count).padStart(5, '0')}`;
  return messages.flatMap((message): ModelMessage[] => {
    if (message.role === 'tool') {
      return [{ role: 'tool', content: message.content.map((part) => ({ ...part, toolCallId: id(++results) })) }];
    }
    if (message.role !== 'assistant' || typeof message.content === 'string') return [message];
    const content = message.content.flatMap((part): (TextPart | ToolCallPart)[] => {
      if (part.type === 'text') return part.text.trim() ? [{ type: 'text', text: part.text }] : [];
      if (part.type !== 'tool-call') return [];
      return [{ type: 'tool-call', toolCallId: id(++calls), toolName: part.toolName, input: part.input }];
    });
    return content.length > 0 ? [{ role: 'assistant', content }] : [];
  });
}
