import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { saveModel } from '../../src/chat/model/settings.ts';
import { protocols } from './model-protocols.ts';

export interface Reply {
  text?: string;
  reasoning?: string;
  calls?: { name: string; input?: unknown }[];
  /** Answer with this HTTP status and error message in place of a stream. */
  status?: number;
  error?: string;
  /** End the stream before its last events: by closing it properly, or by dropping the line. */
  cut?: 'close' | 'drop';
  /** Hold the stream's last events back until this settles. */
  until?: Promise<unknown>;
}

/** A reply that calls one tool. */
export const calls = (name: string, input = {}): Reply => ({ calls: [{ name, input }] });

/** A reply that really pays. */
export const pays = (to: string, amount: string, token = 'USDC') =>
  calls('send', { to, amount, token, broadcast: true });

/** What the real services refuse: a tool call with no result, and for DeepSeek, one without its reasoning. */
function faultIn(provider, { messages = [] }) {
  const answered = new Set(messages.map((message) => message.tool_call_id));
  for (const message of messages.filter(({ tool_calls }) => tool_calls)) {
    if (message.tool_calls.some(({ id }) => !answered.delete(id))) return 'A tool call has no result.';
    if (provider === 'deepseek' && message.reasoning_content === undefined)
      return 'reasoning_content must be passed back.';
  }
  answered.delete(undefined);
  return answered.size > 0 ? 'A tool result has no call.' : undefined;
}

/**
 * A scripted model on loopback that speaks `provider`'s streaming protocol.
 *
 *   const model = await startModel();
 *   await model.install(home);
 *   model.script(pays('@alice', '1'), { text: 'Paid.' });
 */
export async function startModel(provider = 'deepseek') {
  const key = 'sk-marker-0123456789abcdef';
  const { path, events } = protocols[provider];
  // DeepSeek's library goes by the model's name to decide whether reasoning is sent back.
  const model = provider === 'deepseek' ? 'deepseek-flash' : 'mock-large';
  const requests = [];
  let replies = [];
  let serial = 0;

  const server = createServer(async (request, response) => {
    const answer = (status, body) =>
      response
        .writeHead(status, { 'content-type': 'application/json', 'retry-after-ms': '1' })
        .end(JSON.stringify(body));
    const refuse = (status, message) => answer(status, { type: 'error', error: { type: 'error', message } });
    const given = provider === 'anthropic' ? request.headers['x-api-key'] : request.headers.authorization?.slice(7);
    if (given !== key && (given || provider !== 'openai-compatible')) return refuse(401, `Incorrect API key: ${given}`);
    if (request.url.startsWith('/v1/models')) return answer(200, { data: [{ id: model }, { id: 'mock-small' }] });
    if (request.url !== path) return refuse(404, 'No such path.');

    const body = await json(request);
    requests.push(body);
    const fault = faultIn(provider, body);
    if (fault) return refuse(400, fault);
    const next = replies.shift() ?? { text: 'Done.' };
    const reply = typeof next === 'function' ? await next(body) : next;
    if (reply.status) return refuse(reply.status, reply.error ?? 'Refused.');
    const numbered = (reply.calls ?? []).map((call) => ({ ...call, id: `call_${++serial}` }));
    const stream = events({ ...reply, calls: numbered, serial: ++serial }, provider);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    await new Promise((resolve) => response.write(stream.body.join(''), resolve));
    await reply.until;
    if (reply.cut === 'drop') response.destroy();
    else response.end(reply.cut ? '' : stream.end.join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/v1`;

  return {
    url,
    model,
    key,
    /** The body of each generation request since the last `script`. */
    requests,
    /** Sets the next replies, in order. A function is given the request's body. After the last comes "Done.". */
    script(...next: (Reply | ((body) => Reply | Promise<Reply>))[]) {
      replies = next;
      requests.length = 0;
    },
    /** Makes this the model of the wallet whose LEASH_HOME is `home`. */
    install: (home: string, settings = {}) =>
      saveModel({ home }, { provider, base_url: url, key, model, context_tokens: 128_000, ...settings }, true),
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
