import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { operationNames } from '../src/catalog/operations.ts';
import { ownerOperations } from '../src/catalog/owner-operations.ts';
import { paired, tokenOf } from './support/agents.ts';
import { type Chain, distDir, startChain } from './support/chain.ts';
import { generations, mcpOnStdio, namesOf, onToolsChanged } from './support/mcp.ts';
import { limits, startWallet, type Wallet } from './support/wallet.ts';

let chain: Chain;
let wallet: Wallet;
beforeAll(async () => {
  chain = await startChain();
  wallet = await startWallet(chain, {
    vault: paired('payer', 'reader'),
    policy: { agents: { reader: { operations: ['balance', 'ledger'] } } },
    rules: { assets: { USDC: { ...limits(10, 1000), askAbove: 5 } } },
  });
});
afterAll(() => Promise.all([wallet.stop(), chain.stop()]));

async function open(generation, env) {
  const client = await mcpOnStdio(generation, { ...wallet.env, ...env });
  onTestFinished(() => client.close());
  return client;
}

describe.each(generations)('the %s client', (generation) => {
  test('previews, pays once, is refused, and never waits for the owner', async () => {
    const client = await open(generation, { LEASH_TOKEN: tokenOf('payer') });
    expect(client.getInstructions()).toContain('request_id');
    const before = await chain.balanceOf(wallet.alice, 'USDC');
    const order = { to: '@alice', amount: '1.5', token: 'USDC' };
    const forReal = { ...order, broadcast: true, request_id: generation };

    expect((await client.use('send', order)).data.phase).toBe('preview');
    expect((await client.use('send', { ...order, broadcast: true })).error).toBe('missing_request_id');
    expect((await client.use('send', forReal)).data).toMatchObject({ status: 'confirmed', agent: 'payer' });
    expect((await client.use('send', forReal)).data.outcome).toBe('replayed_idempotent');

    const refused = await client.callTool({ name: 'send', arguments: { ...forReal, amount: '11', request_id: 'big' } });
    expect(refused).toMatchObject({ isError: true, structuredContent: { ok: false, error: 'policy_block' } });
    expect(JSON.parse(refused.content[0].text)).toEqual(refused.structuredContent);
    // Nobody answers it, so with this wait only an immediate reply can beat the client's timeout below.
    const asking = { ...forReal, amount: '6', request_id: `ask-${generation}`, wait: 600, allow_repeat: true };
    const timeout = generation === 'modern' ? [{ timeout: 15_000 }] : [undefined, { timeout: 15_000 }];
    const asked = await client.callTool({ name: 'send', arguments: asking }, ...timeout);
    expect(asked.structuredContent.error).toBe('approval_required');
    expect((await chain.balanceOf(wallet.alice, 'USDC')) - before).toBe(1_500_000n);
  });

  test("cannot call an owner's operation, even with no token", async () => {
    const client = await open(generation, {});
    for (const name of [...Object.keys(ownerOperations), 'hello', 'constructor', '../v1/lock']) {
      await expect(client.use(name)).rejects.toThrow('There is no tool');
    }
    expect((await client.use('send', { to: '@alice', amount: '1', policy_bypass: true })).reason).toBe('unknown-field');
  });
});

test('a locked wallet lists every tool and says what to do; the unlock is announced', async () => {
  await wallet.kill();
  const clients = await Promise.all(generations.map((name) => open(name, { LEASH_TOKEN: tokenOf('reader') })));
  const announced = [];
  for (const client of clients) {
    announced.push((await onToolsChanged(client)).announced);
    expect(await namesOf(client)).toEqual(operationNames);
    expect(await client.use('balance')).toMatchObject({
      error: 'vault_error',
      message: expect.stringContaining('leash unlock'),
    });
  }
  await wallet.unlock();
  await Promise.all(announced);
  for (const client of clients) {
    expect(await namesOf(client)).toEqual(['balance', 'ledger']);
    expect((await client.use('send', { to: '@alice', amount: '1' })).error).toBe('policy_block');
  }
});

test('a replaced token file takes effect without a restart', async () => {
  const file = join(wallet.home, 'agent.token');
  writeFileSync(file, 'revoked');
  const client = await open('legacy', { LEASH_TOKEN_FILE: file });
  expect((await client.use('policy_show')).error).toBe('unauthorized');
  writeFileSync(file, `${tokenOf('payer')}\r\n`);
  expect((await client.use('policy_show')).data.agent).toBe('payer');
});

test.each([
  [
    'no wallet',
    () => join(wallet.home, 'none'),
    { reason: 'no-wallet', message: expect.stringContaining('leash init') },
  ],
  ['a working one', () => wallet.home, { ok: true }],
])('with %s, stdout holds only JSON-RPC, and closing stdin ends the server', async (_, home, envelope) => {
  const env = { LEASH_HOME: home(), LEASH_JSON: '1' };
  const server = spawn(process.execPath, [join(distDir, 'leash.cjs'), 'mcp'], { env });
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const line = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\r\n`;
  server.stdin.write(`${line({ id: 1, method: 'initialize', params })}not JSON\n`);
  server.stdin.write(line({ id: 2, method: 'tools/call', params: { name: 'address' } }));
  const exited = once(server, 'exit');
  const replies = [];
  for await (const text of createInterface({ input: server.stdout })) {
    replies.push(JSON.parse(text));
    if (replies.at(-1).id === 2) server.stdin.end();
  }
  expect(replies.every(({ jsonrpc }) => jsonrpc === '2.0')).toBe(true);
  expect(replies.at(-1).result.structuredContent).toMatchObject(envelope);
  expect(await exited).toEqual([0, null]);
});
