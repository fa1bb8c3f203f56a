import type { ModelMessage } from 'ai';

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

/** One model's reasoning and signatures mean nothing to another, and some refuse them. */
export function portable(messages: ModelMessage[]): ModelMessage[] {
  return messages.flatMap((message): ModelMessage[] => {
    if (message.role !== 'assistant' || typeof message.content === 'string') return [message];
    const content = message.content
      .filter((part) => part.type === 'text' || part.type === 'tool-call')
      .map(({ providerOptions: _, ...part }) => part);
    return content.length > 0 ? [{ role: 'assistant', content }] : [];
  });
}
