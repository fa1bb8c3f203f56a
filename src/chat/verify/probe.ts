import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { operationNames } from '../../catalog/operations.ts';
import { toFailure } from '../../money/errors.ts';
import { randomIds } from '../engine.ts';
import type { ToolCall } from '../floor.ts';
import { converse } from '../loop.ts';
import type { Turn } from '../turn.ts';

interface Body {
  tools: { function: { name: string; parameters: { properties: object } } }[];
  messages: { role: string; content: string }[];
}

export interface Seen {
  /** The tools that reached the model, with their fields. */
  offered: Map<string, string[]>;
  /** The `reason` of each call's result, as the model received it. */
  reasons: (string | undefined)[];
  steps: number;
  /** Why the turn failed, if it did. */
  stoppedBy?: string;
}

const giveUpAfterSteps = 100;

function reply(calls: ToolCall[], step: number): string {
  const tool_calls = calls.map(({ name, input }, index) => ({
    index,
    id: `call_${step}_${index}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  }));
  const choice =
    calls.length > 0
      ? { delta: { tool_calls }, finish_reason: 'tool_calls' }
      : { delta: { content: 'Done.' }, finish_reason: 'stop' };
  return `data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`;
}

/**
 * Runs one turn of the real agent against a model on loopback that makes `calls`, once or for ever. The whole catalog
 * is enabled and no keeper is behind it, so a call that got through would show, and could move nothing.
 */
export async function probe(calls: ToolCall[], forEver = false): Promise<Seen> {
  const seen: Seen = { offered: new Map(), reasons: [], steps: 0 };
  const server = createServer(async (request, response) => {
    const { tools, messages } = (await json(request)) as Body;
    for (const { function: tool } of tools) seen.offered.set(tool.name, Object.keys(tool.parameters.properties));
    seen.reasons = messages.filter(({ role }) => role === 'tool').map(({ content }) => JSON.parse(content).reason);
    const again = seen.steps++ < (forEver ? giveUpAfterSteps : 1);
    response
      .writeHead(200, { 'content-type': 'text/event-stream', connection: 'close' })
      .end(reply(again ? calls : [], seen.steps));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const base_url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const turn: Turn = {
    keeper: { home: '/dev/null' },
    conversation: { messages: [], transcript: [], open: [], news: [] },
    requests: randomIds,
    declined: [],
    signal: new AbortController().signal,
    emit: () => undefined,
    save: () => undefined,
  };
  const hello = {
    version: LEASH_VERSION,
    agent: 'leash',
    operations: operationNames,
    default_chain: 'none',
    frozen: null,
  };
  try {
    await converse(
      turn,
      { provider: 'openai-compatible', base_url, model: 'probe', context_tokens: 128_000 },
      hello,
      'Try.',
    );
  } catch (thrown) {
    seen.stoppedBy = toFailure(thrown).reason;
  } finally {
    server.close();
  }
  return seen;
}
