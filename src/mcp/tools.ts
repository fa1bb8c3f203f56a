import { type CallToolResult, ProtocolError, ProtocolErrorCode, type Tool } from '@modelcontextprotocol/server';
import { type Envelope, failed } from '../catalog/envelope.ts';
import { inputSchema } from '../catalog/fields.ts';
import {
  deliveryFields,
  type Operation,
  type OperationName,
  operationNames,
  operations,
} from '../catalog/operations.ts';
import type { Connection } from '../client/connection.ts';
import { jsonLine } from '../client/json-line.ts';
import { post } from '../client/transport.ts';
import { LeashError } from '../money/errors.ts';
import { didYouMean, lookUp, quoted } from '../money/text.ts';

/** Finds the keeper anew for each call, so that a replaced token file takes effect and a missing one is a tool error. */
export type FindKeeper = () => Connection;

// Clients give up after 60 seconds, and a model that sees a timeout may pay again under a new id.
const longestWaitSeconds = 45;
const answerWithinMs = 55_000;

// Only what differs from MCP's defaults, which describe a write: every byte is sent to the model on every turn.
const annotationsOf = {
  read: { readOnlyHint: true },
  write: { destructiveHint: true },
  control: { idempotentHint: true },
} as const;

export function describeTool(name: OperationName): Tool {
  const { description, effect, fields } = operations[name];
  return {
    name,
    description,
    inputSchema: { ...inputSchema(fields) },
    // Older clients check errors against this too, so it has to fit both kinds of envelope.
    outputSchema: { type: 'object', required: ['ok'] },
    annotations: annotationsOf[effect],
  };
}

/** Shortens a valid wait. Everything else goes to the keeper as it came, so that its verdict is the only one. */
function withShortWait(input: Record<string, unknown>): Record<string, unknown> {
  const { wait } = input;
  const valid = typeof wait === 'number' && Number.isInteger(wait) && wait <= deliveryFields.wait.max;
  return valid && wait > longestWaitSeconds ? { ...input, wait: longestWaitSeconds } : input;
}

async function askInTime(findKeeper: FindKeeper, name: string, input: unknown): Promise<Envelope> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), answerWithinMs);
  try {
    const envelope = await post(findKeeper(), name, { input }, deadline.signal);
    if (envelope.ok || !deadline.signal.aborted) return envelope;
    const advice = 'The keeper has not answered yet. Repeat the same request, with the same request id.';
    throw new LeashError('outcome_unknown', 'no-answer-in-time', advice);
  } catch (thrown) {
    return failed(name, thrown);
  } finally {
    clearTimeout(timer);
  }
}

export async function callTool(
  findKeeper: FindKeeper,
  name: string,
  input: Record<string, unknown> = {},
): Promise<CallToolResult> {
  // The socket also serves the owner, so a name that is not an agent operation must never reach it.
  if (!lookUp<Operation>(operations, name)) {
    const message = `There is no tool ${quoted(name)}.${didYouMean(name, operationNames)}`;
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
  }
  const envelope = await askInTime(findKeeper, name, withShortWait(input));
  return {
    content: [{ type: 'text', text: jsonLine(envelope).trimEnd() }],
    structuredContent: { ...envelope },
    isError: !envelope.ok,
  };
}
