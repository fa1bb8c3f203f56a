import { afterAll, describe, expect, test } from 'vitest';
import { toolsFor } from '../src/chat/floor.ts';
import { providerNames } from '../src/chat/model/names.ts';
import { think } from '../src/chat/model/think.entry.ts';
import { pays, startModel } from './support/model.ts';

describe.each(providerNames)('%s', async (provider) => {
  const server = await startModel(provider);
  afterAll(() => server.close());
  const model = { provider, base_url: server.url, key: server.key, model: server.model, context_tokens: 128_000 };
  const question = { role: 'user', content: 'pay alice' };
  const ask = (messages = [question], settings = {}, emit = () => {}) =>
    think(
      { ...model, ...settings },
      { system: 's', tools: toolsFor(['send']), messages, signal: new AbortController().signal, emit },
    );

  test('streams text, reasoning and a call, and sends the reasoning back with its result', async () => {
    server.script({ reasoning: 'Alice is a contact.', text: 'Paying Alice now, 好的.', ...pays('@alice', '1') });
    const events = [];
    const step = await ask([question], {}, (event) => events.push(event));
    const joined = (type) => events.flatMap((event) => (event.type === type ? [event.text] : []));
    expect(joined('text')).toEqual(['Paying Alice', ' now, 好的.']);
    expect(joined('reasoning').join('')).toBe('Alice is a contact.');
    expect(step.calls).toMatchObject([{ name: 'send', input: { to: '@alice', amount: '1', broadcast: true } }]);

    const result = {
      type: 'tool-result',
      toolCallId: step.calls[0].id,
      toolName: 'send',
      output: { type: 'text', value: 'paid' },
    };
    const history = JSON.parse(JSON.stringify([question, ...step.messages, { role: 'tool', content: [result] }]));
    expect((await ask(history)).text).toBe('Done.');
    const sent = JSON.stringify(server.requests[1]);
    expect(sent).toContain('Alice is a contact.');
    expect(sent).not.toMatch(/request_id|allow_repeat|sk-marker/);
    if (provider === 'openai') expect(server.requests[1].store).toBe(false);
  });

  test.each([
    ['model-no-credit', { status: 402 }],
    ['model-no-credit', { status: 400, error: 'Your credit balance is too low.' }],
    ['model-rate-limited', { status: 429 }],
    ['model-unavailable', { status: 503 }],
    ['model-context-full', { status: 400, error: 'prompt is too long: 9 tokens' }],
    ['model-refused', { status: 400, error: `No such model for ${server.key}` }],
    ['model-cut-short', { ...pays('@alice', '1'), cut: 'close' }],
    ['model-cut-short', { text: 'I will', cut: 'drop' }],
  ])('%s: %j', async (reason, reply) => {
    server.script(reply, reply);
    const error = await ask().catch((thrown) => thrown);
    expect(error.reason).toBe(reason);
    expect(error.message).not.toContain('marker');
  });

  test('a bad key is named as the cause, and not shown', async () => {
    const error = await ask([question], { key: 'sk-wrong-marker' }).catch((thrown) => thrown);
    expect(error.reason).toBe('model-bad-key');
    expect(error.message).toMatch(/leash model/);
    expect(error.message).not.toContain('marker');
  });
});
