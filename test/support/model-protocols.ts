// Each provider's streaming protocol, as a list of server-sent events for one scripted reply.

const pieces = (text = '') => text.match(/[\s\S]{1,12}/gu) ?? [];
const argumentsOf = ({ input = {} }) => (typeof input === 'string' ? input : JSON.stringify(input));
const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);

/** Chat Completions: DeepSeek, OpenRouter and compatible servers, which differ in how they carry reasoning. */
function completions({ text, reasoning, calls }, provider) {
  const thought = (piece) =>
    provider === 'openrouter'
      ? { reasoning: piece, reasoning_details: [{ type: 'reasoning.text', text: piece, format: 'unknown', index: 0 }] }
      : { reasoning_content: piece };
  const deltas = [
    { role: 'assistant', content: '' },
    ...pieces(reasoning).map(thought),
    ...pieces(text).map((content) => ({ content })),
    ...calls.flatMap((call, index) => [
      { tool_calls: [{ index, id: call.id, type: 'function', function: { name: call.name, arguments: '' } }] },
      ...pieces(argumentsOf(call)).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ];
  const chunk = (delta, finish_reason = null) =>
    `data: ${JSON.stringify({ id: 'gen-1', object: 'chat.completion.chunk', created: 1, model: 'm', choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
  return {
    body: deltas.map((delta) => chunk(delta)),
    end: [chunk({}, calls.length ? 'tool_calls' : 'stop'), 'data: [DONE]\n\n'],
  };
}

/** Anthropic's Messages API. */
function messages({ text, reasoning, calls }) {
  const blocks = [
    reasoning && [
      { type: 'thinking', thinking: '' },
      ...pieces(reasoning).map((thinking) => ({ type: 'thinking_delta', thinking })),
      { type: 'signature_delta', signature: 'signed' },
    ],
    text && [{ type: 'text', text: '' }, ...pieces(text).map((piece) => ({ type: 'text_delta', text: piece }))],
    ...calls.map((call) => [
      { type: 'tool_use', id: call.id, name: call.name, input: {} },
      ...pieces(argumentsOf(call)).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    ]),
  ].filter(Boolean);
  const message = {
    id: 'msg_1',
    type: 'message',
    role: 'assistant',
    model: 'm',
    content: [],
    usage: { input_tokens: 1, output_tokens: 1 },
  };
  return {
    body: named([
      { type: 'message_start', message },
      ...blocks.flatMap(([content_block, ...deltas], index) => [
        { type: 'content_block_start', index, content_block },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
    ]),
    end: named([
      {
        type: 'message_delta',
        delta: { stop_reason: calls.length ? 'tool_use' : 'end_turn', stop_sequence: null },
        usage: { output_tokens: 1 },
      },
      { type: 'message_stop' },
    ]),
  };
}

/** OpenAI's Responses API. */
function responses({ text, reasoning, calls, serial }) {
  const items = [
    reasoning && {
      item: { type: 'reasoning', id: `rs_${serial}`, encrypted_content: 'sealed' },
      deltas: pieces(reasoning).map((delta) => ({
        type: 'response.reasoning_summary_text.delta',
        summary_index: 0,
        delta,
      })),
    },
    text && {
      item: { type: 'message', id: `msg_${serial}`, role: 'assistant' },
      deltas: pieces(text).map((delta) => ({ type: 'response.output_text.delta', content_index: 0, delta })),
    },
    ...calls.map((call) => ({
      item: { type: 'function_call', id: `fc_${call.id}`, call_id: call.id, name: call.name, arguments: '' },
      deltas: pieces(argumentsOf(call)).map((delta) => ({ type: 'response.function_call_arguments.delta', delta })),
      done: { arguments: argumentsOf(call) },
    })),
  ].filter(Boolean);
  return {
    body: named([
      { type: 'response.created', response: { id: 'resp_1', created_at: 1, model: 'm' } },
      ...items.flatMap(({ item, deltas, done }, output_index) => [
        { type: 'response.output_item.added', output_index, item },
        ...deltas.map((delta) => ({ ...delta, item_id: item.id, output_index })),
        { type: 'response.output_item.done', output_index, item: { ...item, ...done, status: 'completed' } },
      ]),
    ]),
    end: named([{ type: 'response.completed', response: { usage: { input_tokens: 1, output_tokens: 1 } } }]),
  };
}

export const protocols = {
  anthropic: { path: '/v1/messages', events: messages },
  openai: { path: '/v1/responses', events: responses },
  deepseek: { path: '/v1/chat/completions', events: completions },
  openrouter: { path: '/v1/chat/completions', events: completions },
  'openai-compatible': { path: '/v1/chat/completions', events: completions },
};
