import { existsSync, mkdirSync, readFileSync, readlinkSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { keptRows, rowsOff } from '../src/setup/connect/harness-rows.ts';
import { type Chain, distDir, startChain } from './support/chain.ts';
import { mcpOnStdio } from './support/mcp.ts';
import { run } from './support/outside.ts';
import { startWallet, type Wallet } from './support/wallet.ts';

let chain: Chain;
let wallet: Wallet;
beforeAll(async () => {
  chain = await startChain();
  wallet = await startWallet(chain);
});
afterAll(() => Promise.all([wallet.stop(), chain.stop()]));

const at = (path) => join(wallet.home, path);
const read = (path) => readFileSync(path, 'utf8');

function put(path, text, mode = 0o644) {
  mkdirSync(dirname(at(path)), { recursive: true });
  writeFileSync(at(path), text, { mode });
}

async function leash(args, more = {}) {
  const env = { ...wallet.env, DSH_HOME: undefined, ...more };
  return run([process.execPath, join(distDir, 'leash.cjs'), ...args], { env, cwd: wallet.home });
}

const connect = async (...args) =>
  JSON.parse((await leash(['connect', ...args, '--passphrase-file', wallet.passphraseFile, '--json'])).stdout);
const agentNames = async () => (await wallet.owner('agent_list')).data.agents.map(({ name }) => name);

test('a file that cannot take the entry is left alone, and nobody is paired', async () => {
  put('broken.json', '{ "mcpServers": {');
  expect((await connect('cursor', '--write', '--file', 'broken.json')).reason).toBe('config-unreadable');
  expect((await connect('librechat', '--write')).reason).toBe('config-missing');
  expect((await connect('cursor', '--agent', '../up')).reason).toBe('bad-name');
  expect(read(at('broken.json'))).toBe('{ "mcpServers": {');
  expect(await agentNames()).toEqual([]);
});

test('without --write it prints the configuration and the level, and says what the first pairing ends', async () => {
  const { stdout } = await leash(['connect', 'claude-code', '--passphrase-file', wallet.passphraseFile]);
  expect(stdout).toMatch(/"mcpServers"[\s\S]+Protection level 1[\s\S]+every write needs a token/);
  expect(stdout).not.toContain(read(at('tokens/claude-code.token')).trim());
  expect(existsSync(at('.mcp.json'))).toBe(false);
});

const desktop = `${process.platform === 'darwin' ? 'Library/Application Support' : '.config'}/Claude/claude_desktop_config.json`;
const inServers = (config) => config.mcpServers.leash;

test.each([
  ['claude-code', '.mcp.json', 1, inServers],
  ['claude-desktop', desktop, 2, inServers],
  ['cursor', '.cursor/mcp.json', 1, inServers],
  ['librechat', 'librechat.yaml', 2, inServers, 'version: 1.2.8\n'],
  ['deepseek-harness', '.dsh/profiles/leash/cordis.patch.yml', 2, (patches) => patches.at(-1).insert[0].config],
])("%s: what is written starts a server that pays as that client's agent", async (name, path, level, entryIn, text) => {
  if (text) put(path, text);
  const { data } = await connect(name, '--write');
  expect(data.level).toBe(level);
  expect(statSync(data.token_file).mode & 0o777).toBe(0o600);
  expect(read(at(path)) + JSON.stringify(data)).not.toContain(read(data.token_file).trim());

  const { command, args, env } = entryIn(parse(read(at(path))));
  const client = await mcpOnStdio('legacy', env, { launch: { command, args } });
  onTestFinished(() => client.close());
  const paid = await client.use('send', { to: '@alice', amount: '1', broadcast: true, request_id: 'first' });
  expect(paid.data).toMatchObject({ status: 'confirmed', agent: name, outcome: 'broadcast' });
});

test('open-webui is told the URL and where the key is', async () => {
  const { data } = await connect('open-webui');
  expect(data.next.join('\n')).toMatch(/leash mcp --http (\d+)[\s\S]+:\1\/mcp/);
  expect((await wallet.call('hello', {}, read(data.token_file).trim())).data.agent).toBe('open-webui');
});

test('a linked, private file stays both, with its other servers', async () => {
  put('dotfiles/mcp.json', '{"mcpServers":{"other":{"env":{"KEY":"theirs"}}}}', 0o600);
  symlinkSync('dotfiles/mcp.json', at('link.json'));
  await connect('cursor', '--write', '--file', 'link.json');
  expect(readlinkSync(at('link.json'))).toBe('dotfiles/mcp.json');
  expect(statSync(at('link.json')).mode & 0o777).toBe(0o600);
  expect(Object.keys(JSON.parse(read(at('link.json'))).mcpServers)).toEqual(['leash', 'other']);
});

test("an agent's token is replaced only on request, and a revoked agent can be paired again", async () => {
  const { token } = (await wallet.owner('agent_add', { name: 'taken' })).data;
  const works = async (which) => (await wallet.call('hello', {}, which)).ok;
  expect((await connect('cursor', '--agent', 'taken')).reason).toBe('agent-exists');
  expect(await works(token)).toBe(true);
  expect((await connect('cursor', '--agent', 'taken', '--rotate')).data.paired).toBe(true);
  expect(await works(token)).toBe(false);
  expect((await connect('cursor', '--agent', 'taken')).data.paired).toBe(false);
  await wallet.owner('agent_revoke', { name: 'taken' });
  const { data } = await connect('cursor', '--agent', 'taken');
  expect(await works(read(data.token_file).trim())).toBe(true);
});

test('`verify --dsh` judges what `dsh` prints for the profile', async () => {
  await connect('deepseek-harness', '--write');
  const patches = parse(read(at('.dsh/profiles/leash/cordis.patch.yml')));
  const rows = [...Object.keys(keptRows), ...rowsOff]
    .map((id) => ({ id, name: `@deepseek-ai/${keptRows[id]}`, ...patches.find((patch) => patch.id === id) }))
    .concat(patches.at(-1).insert);
  put('bin/dsh', '#!/bin/sh\n[ "$*" = "--profile leash --dump-config" ] && /bin/cat dump.yml', 0o755);
  const verify = (dump, PATH = at('bin')) => {
    put('dump.yml', stringify(dump));
    return leash(['verify', '--dsh'], { PATH });
  };
  expect(await verify(rows)).toMatchObject({ code: 0 });
  const added = await verify([...rows, { id: 'tool-new', name: 'new' }]);
  expect(added).toMatchObject({ code: 1, stdout: expect.stringContaining('Not as decided: tool-new.') });
  expect((await verify(rows, at('none'))).stderr).toContain('`dsh` is not on PATH');
});
