import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { request as secureRequest } from 'node:https';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { operationNames } from '../src/catalog/operations.ts';
import { paired, tokenOf } from './support/agents.ts';
import { makeCertificate } from './support/certificate.ts';
import { type Chain, startChain } from './support/chain.ts';
import { generations, mcpOnHttp, namesOf, onToolsChanged, startMcpServer } from './support/mcp.ts';
import { startWallet, type Wallet } from './support/wallet.ts';

let chain: Chain;
let wallet: Wallet;
let server: Awaited<ReturnType<typeof startMcpServer>>;
beforeAll(async () => {
  chain = await startChain();
  const policy = { agents: { reader: { operations: ['balance'] } } };
  wallet = await startWallet(chain, { vault: paired('payer', 'reader'), policy });
  // A token in the server's own environment must not stand in for a caller's.
  server = await startMcpServer({ ...wallet.env, LEASH_TOKEN: tokenOf('payer') }, '--allow-host', 'Wallet.example');
});
afterAll(() => Promise.all([server.stop(), wallet.stop(), chain.stop()]));

async function open(generation, agent) {
  const client = await mcpOnHttp(generation, server.url, tokenOf(agent));
  onTestFinished(() => client.close());
  return client;
}

function statusOf({ url = server.url, body = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}', ca, ...changes }) {
  const usual = {
    authorization: `Bearer ${tokenOf('payer')}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  const headers = JSON.parse(JSON.stringify({ ...usual, ...changes }));
  return new Promise((resolve, reject) => {
    const send = ca ? secureRequest : request;
    const answered = (response) => resolve(response.resume().statusCode);
    send(url, { method: 'POST', headers, ca, agent: false }, answered).on('error', reject).end(body);
  });
}

test.each(generations)('the %s client acts as the agent whose token it brings', async (generation) => {
  const [payer, reader] = await Promise.all([open(generation, 'payer'), open(generation, 'reader')]);
  const before = await chain.balanceOf(wallet.alice);
  const order = { to: '@alice', amount: '1', broadcast: true, request_id: generation };
  const [paid, again, refused] = await Promise.all([payer, payer, reader].map((client) => client.use('send', order)));
  expect(paid.data).toMatchObject({ status: 'confirmed', agent: 'payer', tx_hash: again.data.tx_hash });
  expect(refused.error).toBe('policy_block');
  expect(await namesOf(reader)).toEqual(['balance']);
  await expect(payer.use('lock')).rejects.toThrow('There is no tool');
  expect((await chain.balanceOf(wallet.alice)) - before).toBe(10n ** 18n);
});

test.each([
  ['a plain request', {}, 200],
  ['no token', { authorization: undefined }, 401],
  ['an empty token', { authorization: 'Bearer ' }, 401],
  ['a wrong token', { authorization: 'Bearer wrong' }, 401],
  ['a malformed token', { authorization: 'Bearer a/b' }, 401],
  ['a foreign Host', { host: 'rebound.example' }, 403],
  ['an allowed Host', { host: 'wallet.example' }, 200],
  ['a foreign Origin', { origin: 'https://page.example' }, 403],
  ['the Origin of a sandboxed page', { origin: 'null' }, 403],
  ['a form', { 'content-type': 'text/plain' }, 415],
  ['broken JSON', { body: '{' }, 400],
  ['a large body', { body: `"${'x'.repeat(270_000)}"` }, 413],
  ['a large body of unstated size', { body: `"${'x'.repeat(270_000)}"`, 'transfer-encoding': 'chunked' }, 413],
])('%s', async (_, changes, status) => expect(await statusOf(changes)).toBe(status));

test('it stays on loopback, refuses plain HTTP elsewhere before binding, and serves TLS', async () => {
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  const refusal = async (...args) => (await wallet.cli(['mcp', '--json', '--http', ...args])).json.reason;
  expect(await refusal('0', '--host', '0.0.0.0')).toBe('plain-http-off-loopback');
  expect(await refusal(new URL(server.url).port)).toBe('cannot-listen');

  const { cert, key } = makeCertificate(wallet.home);
  const secure = await startMcpServer(wallet.env, '--tls-cert', cert, '--tls-key', key);
  onTestFinished(secure.stop);
  expect(await statusOf({ url: secure.url, ca: readFileSync(cert) })).toBe(200);
});

test('a locked wallet lists every tool, and the unlock is announced', async () => {
  await wallet.kill();
  const client = await open('modern', 'reader');
  const { announced } = await onToolsChanged(client);
  expect(await namesOf(client)).toEqual(operationNames);
  expect((await client.use('balance')).reason).toBe('wallet-locked');
  await wallet.unlock();
  await announced;
  expect(await namesOf(client)).toEqual(['balance']);
});
