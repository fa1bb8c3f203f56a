import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { type Chain, startChain } from './support/chain.ts';
import { deployToken } from './support/odd-tokens.ts';
import { startProxy } from './support/proxy.ts';
import { until } from './support/until.ts';
import { limits, newAddress, passphrase, startWallet, unlimited, type Wallet } from './support/wallet.ts';

const marker = 'S3CRETmarker';
const phrase = 'legal winner thank year wave sausage worth useful legal winner thank yellow';

let chain: Chain;
let wallet: Wallet;
beforeAll(async () => {
  chain = await startChain();
  wallet = await startWallet(chain);
});
afterEach(() => wallet.proxy.clear());
afterAll(() => Promise.all([wallet?.stop(), chain?.stop()]));

async function ownWallet(options) {
  const own = await startWallet(chain, options);
  onTestFinished(() => own.stop());
  return own;
}
const auditOf = async (of) => (await of.owner('audit_export')).data.entries;
const onDisk = ({ home }) =>
  readdirSync(home, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => readFileSync(join(home, name), 'latin1'))
    .join();

test('accounts are imported, derived, paid from and exported, and no secret is recorded', async () => {
  const { data: saved } = await wallet.owner('account_import', { name: 'Savings', secret: phrase.toUpperCase() });
  const { data: second } = await wallet.owner('account_derive', { name: 'savings', index: 1, as: 'second' });
  expect([saved.address, second.path]).toEqual(['0x58A57ed9d8d624cBD12e2C467D34787555bB1b25', "m/44'/60'/0'/0/1"]);
  expect((await wallet.owner('account_import', { name: 'again', secret: phrase })).reason).toBe('account-exists');
  expect((await wallet.owner('account_derive', { name: 'savings', index: 2, as: 'alice' })).reason).toBe('name-taken');
  expect((await wallet.owner('account_derive', { name: 'main', index: 1, as: 'x' })).reason).toBe('no-phrase');

  await wallet.write('send', { to: 'second', amount: '1' });
  await wallet.owner('config_set', { key: 'default-account', value: 'second' });
  expect((await wallet.write('send', { to: 'savings', amount: '0.5' })).data.from).toBe(second.address);
  expect(await chain.balanceOf(saved.address)).toBe(5n * 10n ** 17n);
  await wallet.owner('config_set', { key: 'default-account', value: 'main' });

  const { data: exported } = await wallet.owner('account_export', { name: 'second' });
  expect(exported.phrase).toBe(phrase);
  const types = (await auditOf(wallet)).map(({ type }) => type);
  expect(types).toEqual(
    expect.arrayContaining(['owner.account_import', 'owner.account_derive', 'owner.account_export']),
  );
  expect(onDisk(wallet)).not.toMatch(new RegExp(`sausage|${exported.private_key.slice(2)}`, 'i'));
});

test("a token is pinned with the chain's decimals, and leaves only once the policy names it", async () => {
  const token = await deployToken(chain, { symbol: 'USDC', decimals: 2 });
  await token.mint(wallet.address, 1000n);
  const add = (symbol, address) => wallet.owner('token_add', { symbol, address });
  expect((await add('usdc', token.address)).reason).toBe('token-exists');
  expect((await add('NONE', newAddress())).reason).toBe('not-a-token');
  expect((await add('MUTE', (await deployToken(chain, { kind: 'noDecimals' })).address)).reason).toBe('not-a-token');
  expect((await add('CENT', token.address)).data).toMatchObject({ symbol: 'CENT', decimals: 2 });

  const send = () => wallet.write('send', { to: '@alice', amount: '1.5', token: 'CENT' });
  expect((await send()).reason).toBe('asset-not-in-policy');
  await wallet.setPolicy({}, { assets: { CENT: unlimited } });
  await send();
  expect(await chain.balanceOf(wallet.alice, token.address)).toBe(150n);
  expect((await wallet.owner('token_remove', { symbol: 'CENT' })).reason).toBe('token-in-policy');
  await wallet.setPolicy();
  await wallet.owner('token_remove', { symbol: 'cent' });
  expect((await send()).reason).toBe('unknown-token');
});

test('an endpoint must name the right chain, and only its host is ever shown', async () => {
  const other = await startProxy(chain.url);
  onTestFinished(() => other.stop());
  const keyed = `${other.url}/v2/${marker}?key=${marker}`;
  const replies = [];
  const set = async (input) => replies[replies.push(await wallet.owner('chain_set', input)) - 1];

  expect((await set({ name: 'base', rpc: [keyed] })).reason).toBe('wrong-chain');
  expect((await set({ name: 'twin', rpc: [keyed] })).reason).toBe('chain-exists');
  expect((await set({ name: 'sandbox', rpc: [`http://rpc.invalid/${marker}`] })).reason).toBe('insecure-url');
  expect((await set({ name: 'sandbox', rpc: [marker] })).reason).toBe('bad-url');
  expect((await set({ name: 'base', testnet: true })).reason).toBe('preset-fixed');
  other.httpStatus(401, { body: `bad key ${marker}` });
  expect((await set({ name: 'sandbox', rpc: [keyed] })).message).toContain('answered HTTP 401');
  other.clear();
  other.wrongChainId(777);
  expect((await set({ name: 'sandbox', rpc: [wallet.proxy.url, keyed] })).reason).toBe('wrong-chain');
  expect((await set({ name: 'mine', rpc: [keyed], coin: 'POL' })).data).toMatchObject({
    chain_id: 777,
    coin: 'POL',
    testnet: false,
  });
  other.clear();

  expect((await set({ name: 'sandbox', rpc: [keyed] })).data.endpoints).toEqual([new URL(other.url).host]);
  other.reset();
  expect((await wallet.write('send', { to: '@bob', amount: '0.1' })).data.status).toBe('confirmed');
  expect(other.calls.some(({ method }) => method.startsWith('eth_sendRaw'))).toBe(true);
  replies.push(await wallet.call('chain_list'), await wallet.call('doctor'), await auditOf(wallet));
  await set({ name: 'sandbox', rpc: [wallet.proxy.url] });
  expect(JSON.stringify(replies) + onDisk(wallet)).not.toContain(marker);
});

/** A webhook's receiver, which answers with each of `statuses` and from then on with 200. */
async function startReceiver(...statuses) {
  const heard = [];
  const server = createServer(async (request, response) => {
    heard.push({ url: request.url, ...JSON.parse(await text(request)) });
    response.writeHead(statuses.shift() ?? 200).end('{"approved":true}');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { heard, host: `127.0.0.1:${server.address().port}` };
}

test('a message that the webhook did not take is sent again unchanged', async () => {
  const { heard, host } = await startReceiver(503);
  const own = await ownWallet({ rules: { assets: { USDC: { ...limits(10), askAbove: 1 } } } });
  await own.owner('config_set', { key: 'webhook', value: `http://${host}` });
  await own.write('send', { to: '@alice', amount: '2', token: 'USDC' });
  await until(() => heard.length >= 1);
  await own.call('freeze');
  await until(() => heard.length >= 3);
  expect(heard.filter(({ event }) => event === 'approval_required')).toEqual([heard[0], heard[0]]);
  expect(heard.filter(({ event }) => event === 'frozen')).toHaveLength(1);
});

test('the webhook hears of a waiting request and a freeze, and its answer approves nothing', async () => {
  const { heard, host } = await startReceiver();
  const own = await ownWallet({ rules: { assets: { USDC: { ...limits(10), askAbove: 1 } } } });
  await own.owner('config_set', { key: '0x-key', value: marker });
  const { data } = await own.owner('config_set', { key: 'webhook', value: `http://${host}/${marker}` });
  expect(data.settings).toMatchObject({ webhook: host, '0x-key': '(hidden)', 'etherscan-key': null });

  const asked = await own.write('send', { to: '@alice', amount: '2', token: 'USDC', memo: '<!channel>' });
  await until(() => heard.length === 1);
  await own.call('freeze', { reason: '<!channel>' });
  await until(() => heard.length === 2);
  expect(heard).toMatchObject([
    { url: `/${marker}`, event: 'approval_required', data: { approval_id: asked.data.approval_id, to: own.alice } },
    { event: 'frozen', data: { reason: '<!channel>' } },
  ]);
  expect(heard.map((message) => message.text).join()).not.toContain('<');
  expect((await own.call('payment_status', { id: asked.data.request_id })).data.status).toBe('awaiting_approval');
  expect(await chain.nonceOf(own.address)).toBe(0);
  expect((await own.owner('config_unset', { key: 'webhook' })).data.settings.webhook).toBeNull();
  expect(onDisk(own)).not.toContain(marker);
});

test("an agent's spending outlasts a new token, and revoking ends what it has waiting", async () => {
  const agents = { scout: { chains: { sandbox: { assets: { USDC: { ...limits(3), askAbove: 1 } } } } } };
  const own = await ownWallet({ policy: { agents } });
  const pay = (amount, token) => own.write('send', { to: '@alice', amount, token: 'USDC' }, token);
  for (const name of ['local', 'leash', 'owner'])
    expect((await own.owner('agent_add', { name })).reason).toBe('name-taken');
  expect((await own.owner('agent_add', { name: 'leash', builtin: true })).data.first).toBe(false);
  const { data: paired } = await own.owner('agent_add', { name: 'Scout' });
  expect(paired).toMatchObject({ name: 'scout', first: true });
  expect((await own.owner('agent_add', { name: 'scout' })).reason).toBe('agent-exists');
  expect((await pay('1', paired.token)).data.status).toBe('confirmed');

  const { token } = (await own.owner('agent_rotate', { name: 'scout' })).data;
  expect((await pay('1', paired.token)).error).toBe('unauthorized');
  expect((await pay('2.5', token)).reason).toBe('total-exceeded');
  const id = (await pay('2', token)).data.approval_id;
  expect((await own.owner('agent_revoke', { name: 'scout' })).data.ended_requests).toBe(1);
  expect((await own.owner('requests_allow', { id })).error).toBe('not_found');
  expect([(await pay('1', token)).error, (await pay('1')).error]).toEqual(['unauthorized', 'unauthorized']);
  expect((await own.call('agent_list')).data.agents).toMatchObject([
    { name: 'leash' },
    { name: 'scout', revoked: true },
  ]);
  expect(await chain.balanceOf(own.alice, 'USDC')).toBe(1_000_000n);
  expect(onDisk(own)).not.toContain(token);
});

test('a changed passphrase is the only one, at once and after a restart', async () => {
  const own = await ownWallet();
  const next = 'a longer, newer one';
  expect((await own.owner('passphrase_change', { new_passphrase: 'short' })).reason).toBe('weak-passphrase');
  await own.owner('passphrase_change', { new_passphrase: next });
  expect((await own.owner('passphrase_check')).reason).toBe('wrong-passphrase');
  await own.kill();
  await expect(own.unlock({ passphrase })).rejects.toThrow(/passphrase is wrong/);
  await own.unlock({ passphrase: next });
  expect((await own.call('audit_verify')).ok).toBe(true);
});

test('doctor finds each fault, with its fix', async () => {
  const own = await ownWallet({ policy: { agents: { scuot: { operations: [] } } } });
  const examine = async () => {
    const { level, checks } = (await own.call('doctor')).data;
    for (const { status, fix } of checks) expect(status === 'ok' || fix.length > 0).toBe(true);
    const faults = checks.filter(({ status }) => status !== 'ok');
    return { level, ...Object.fromEntries(faults.map(({ name, status }) => [name, status])) };
  };
  expect(await examine()).toEqual({ level: 1, policy: 'warn', backup: 'warn', protection: 'warn' });
  await own.setPolicy();
  await own.owner('backup', { file: join(own.home, 'saved') });
  await own.owner('agent_add', { name: 'leash', builtin: true });
  expect(await examine()).toEqual({ level: 2 });

  const { token } = (await own.owner('agent_add', { name: 'scout' })).data;
  await own.kill();
  await own.unlock({ passphraseFile: own.passphraseFile, listen: { host: '127.0.0.1', port: 0 } });
  expect(await examine()).toEqual({ level: 3 });
  chmodSync(own.passphraseFile, 0o644);
  expect(await examine()).toEqual({ level: 3, passphrase: 'fail' });
  chmodSync(own.passphraseFile, 0o600);
  await own.call('address', {}, token);
  expect(await examine()).toEqual({ level: 1, protection: 'warn' });
  const mainnet = await startProxy(chain.url);
  mainnet.wrongChainId(777);
  onTestFinished(() => mainnet.stop());
  await own.owner('chain_set', { name: 'real', rpc: [mainnet.url] });
  expect(await examine()).toEqual({ level: 1, passphrase: 'fail', protection: 'warn' });

  mainnet.httpStatus(500);
  own.proxy.onCall(async (_, next) => ({ result: { ...(await next()).result, timestamp: '0x1' } }), {
    methods: ['eth_getBlockByNumber'],
  });
  own.proxy.wrongChainId();
  chmodSync(own.files.vault, 0o644);
  await own.call('freeze');
  expect(await examine()).toMatchObject({
    'chain sandbox': 'fail',
    clock: 'warn',
    permissions: 'fail',
    freeze: 'fail',
  });
});
