// The command line as scripts and agents use it: no terminal.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { type Chain, startChain } from './support/chain.ts';
import { limits, newAddress, passphrase, runCli, startWallet, type Wallet } from './support/wallet.ts';

const rules = { assets: { USDC: { ...limits(100, 1000), askAbove: 50 } } };
const scratch = mkdtempSync(join(tmpdir(), 'leash-cli-'));
let chain: Chain;
let wallet: Wallet;
beforeAll(async () => {
  chain = await startChain();
  wallet = await startWallet(chain, { rules, direct: true });
});
afterAll(async () => {
  await wallet?.stop();
  await chain?.stop();
  rmSync(scratch, { recursive: true });
});

const leash = (line, env = {}, stdin = '') => wallet.cli(line.split(' '), env, stdin);
const owner = (line, env = {}, stdin = '') => leash(`${line} --passphrase-file ${wallet.passphraseFile}`, env, stdin);
const saved = (name, content) => {
  writeFileSync(join(scratch, name), content);
  return join(scratch, name);
};

test('a broadcast needs --yes and a request id, and a negative amount is a bad amount', async () => {
  expect((await leash('send @alice 1 --broadcast --json')).json.error).toBe('confirmation_required');
  expect((await leash('send @alice 1 --broadcast --yes --json')).json.error).toBe('missing_request_id');
  expect((await leash('send @alice -1 --json')).json.reason).toBe('bad-amount');
  expect((await leash('send @alice 1 --memo -v --json')).json.data).toMatchObject({ phase: 'preview', memo: '-v' });
  expect(await chain.nonceOf(wallet.address, 'pending')).toBe(0);
});

test("a stranger's text is inert for people, in JSON and in a spreadsheet", async () => {
  const nasty = 'a\x1b[2J\x9b31m\u202e\nb';
  const send = ['send', '@alice', '1', '--token', 'USDC', '--memo', nasty, '--broadcast', '--yes', '--request-id', 'm'];
  const outputs = [
    await wallet.cli(send),
    await wallet.cli([...send, '--json']),
    await wallet.cli(['balance', nasty]),
    await wallet.cli(['balance', '--chain', nasty, '--json']),
    await leash('ledger'),
    await owner('audit export --format csv'),
  ];
  expect(outputs.map(({ code }) => code)).toEqual([0, 0, 1, 1, 0, 0]);
  for (const { stdout, stderr } of outputs) {
    for (const mark of ['\x1b', '\x9b', '\u202e', '\nb']) expect(stdout + stderr).not.toContain(mark);
  }
  expect(outputs[5].stdout).toMatch(/^seq,at,type,agent,account,chain,data,mac\r\n"1",/);
});

test('audit export pages through the whole log', async () => {
  const { entries } = (await wallet.owner('audit_verify')).data;
  const lines = (await owner('audit export')).stdout.trimEnd().split('\n');
  expect(lines.length).toBeGreaterThanOrEqual(entries);
  expect(lines.map((line) => JSON.parse(line).seq)).toEqual(lines.map((_, at) => at + 1));
  expect((await leash('audit export --json')).json.error).toBe('tty_required');
});

test('a passphrase file is read as editors save it', async () => {
  const forms = [`${passphrase}\n`, `\ufeff${passphrase}\r\n`, Buffer.from(`\ufeff${passphrase}\r\n`, 'utf16le')];
  for (const form of forms) expect((await leash(`audit export --passphrase-file ${saved('pass', form)}`)).code).toBe(0);
});

test('book add shows what loosens; policy edit applies what the editor saved', async () => {
  const carol = newAddress();
  const added = await owner(`book add carol ${carol}`);
  expect([added.code, added.stderr]).toEqual([0, expect.stringMatching(new RegExp(`Loosens[\\s\\S]*${carol}`))]);
  const draft = saved('draft.yaml', readFileSync(wallet.files.policy, 'utf8').replace('carol', 'caroline'));
  expect((await owner('policy edit', { EDITOR: `cp ${draft}` })).code).toBe(0);
  expect((await leash('book list')).stdout).toMatch(new RegExp(`@caroline +${carol}`));
});

test('secrets come from stdin and are not shown again', async () => {
  const set = await owner('config set 0x-key - --json', {}, 'marker-key\r\n');
  const key = '0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80';
  const imported = await owner('account import old --json', {}, `${key}\n`);
  const endpoint = await owner('chain set sandbox --rpc - --json', {}, `${chain.url}/?marker-key\n`);
  expect([set.code, endpoint.code]).toEqual([0, 0]);
  expect(imported.json.data.address).toBe('0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266');
  expect(set.stdout + endpoint.stdout + (await leash('config show')).stdout).not.toContain('marker-key');
});

test('--policy-bypass pays a stranger, with the passphrase only', async () => {
  const stranger = newAddress();
  const line = `send ${stranger} 200 --token USDC --policy-bypass --broadcast --yes --request-id bypass --json`;
  expect((await leash(line)).json.error).toBe('tty_required');
  expect((await owner(line)).json.data).toMatchObject({ status: 'confirmed', authority: 'owner' });
  expect(await chain.balanceOf(stranger, 'USDC')).toBe(200_000_000n);
});

test('a request id that two agents share approves neither', async () => {
  const approvals = [];
  for (const [name, amount] of Object.entries({ one: '51', two: '52' })) {
    const { token } = (await owner(`agent add ${name} --json`)).json.data;
    const input = { to: '@bob', amount, token: 'USDC', request_id: 'same' };
    approvals.push((await wallet.write('send', input, token)).data.approval_id);
  }
  expect((await owner('requests allow same --json')).json.reason).toBe('ambiguous-id');
  expect((await leash(`requests deny ${approvals[0]}`)).code).toBe(0);
  expect((await owner('requests allow same --json')).json.data.amount).toBe('52');
  expect((await leash('ledger --all')).stdout).toMatch(/same +two [\s\S]*same +one +denied/);
});

test('every read has a view for people', async () => {
  const reads = ['balance', 'portfolio', 'history', 'policy show', 'approve show USDC', 'aave positions', 'aave rates'];
  const lists = ['account', 'token', 'chain', 'agent', 'requests'].map((noun) => `${noun} list`);
  for (const line of [...reads, ...lists, 'audit verify', 'unfreeze --preview', 'sweep @alice --preview']) {
    const { code, stdout, stderr } = await leash(line);
    expect([line, code, stderr]).toEqual([line, 0, '']);
    expect(stdout, line).not.toMatch(/^\{|undefined|null|NaN|\[object/);
  }
});

test('a wallet is made, unlocked, backed up, locked and restored, and its phrase is never printed', async () => {
  const inHome = (home) => (line, stdin) =>
    runCli(
      [...line.split(' '), '--passphrase-file', wallet.passphraseFile],
      { LEASH_HOME: join(scratch, home) },
      stdin,
    );
  const [first, second] = [inHome('first'), inHome('second')];
  onTestFinished(() => first('lock'));
  const made = await first('init --json');
  expect(Object.keys(made.json.data)).toEqual(['home', 'address', 'account', 'note']);
  expect(made.json.data.note).toContain('leash account export main');
  expect(made.stderr).toBe('');
  expect((await first('init --json')).json.reason).toBe('wallet-exists');
  expect((await first('doctor')).stdout).toMatch(/keeper +The wallet is locked/);

  expect((await first('unlock --json')).json.data.already).toBe(false);
  expect((await first('unlock --json')).json.data.already).toBe(true);
  expect((await first(`backup ${join(scratch, 'backup')}`)).code).toBe(0);
  expect([(await first('lock')).code, (await first('lock')).code]).toEqual([0, 0]);
  expect(existsSync(join(scratch, 'first', 'keeper.sock'))).toBe(false);
  const restored = await second(`restore ${join(scratch, 'backup')} --json`);
  expect(restored.json.data.accounts).toEqual([{ name: 'main', address: made.json.data.address }]);

  const imported = await inHome('third')('init --import --json', `${'test '.repeat(11)}junk\r\n`);
  expect(imported.json.data.address).toBe('0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266');
});

test('a keeper of another version is named, and one that hangs up mid-reply is outcome_unknown', async () => {
  const home = mkdtempSync(join(scratch, 'old-'));
  const replies = { '/v1/hello': { version: '0.0.1' }, '/v1/doctor': { level: 1, checks: [] } };
  const server = createServer(({ url }, response) => {
    if (replies[url]) response.end(JSON.stringify({ ok: true, data: replies[url] }));
    else response.write('{"ok":true,"data":{', () => response.destroy());
  }).listen(join(home, 'keeper.sock'));
  onTestFinished(() => void server.close());
  const run = (line) => runCli([...line.split(' '), '--json'], { LEASH_HOME: home });
  for (const line of ['unlock', 'doctor']) expect((await run(line)).json.message).toContain('version 0.0.1 is running');
  expect((await run('send @alice 1 --broadcast --yes --request-id a')).json.error).toBe('outcome_unknown');
});
