import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { operationNames } from '../src/catalog/operations.ts';
import { readKey, storeKey } from '../src/chat/model/keys.ts';
import { listModels, proveModel } from '../src/chat/model/listing.ts';
import { providerNames } from '../src/chat/model/names.ts';
import { checkEndpoint, parseBaseUrl } from '../src/chat/model/providers.ts';
import { verifyAgent } from '../src/chat/verify/verify.ts';
import { startModel } from './support/model.ts';
import { runCli } from './support/wallet.ts';

const root = mkdtempSync(join(tmpdir(), 'leash-model-'));
afterAll(() => rmSync(root, { recursive: true }));
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});

test.each(providerNames)('%s lists its models, and a real reply proves one', async (provider) => {
  const server = await startModel(provider);
  const endpoint = { provider, base_url: server.url, key: server.key };
  expect((await listModels(endpoint)).map(({ id }) => id)).toEqual([server.model, 'mock-small']);
  expect((await proveModel(endpoint, { id: 'mock-small' })).model).toBe('mock-small');
  expect(server.requests).toMatchObject([{ model: 'mock-small', tools: [{}] }]);
  await server.close();
});

test('`leash model` saves only a proven key, in a private file when there is no keyring, and never shows it', async () => {
  const server = await startModel();
  const home = join(root, 'home');
  const args = ['model', '--provider', 'deepseek', '--model', server.model, '--base-url', `${server.url}/`];
  const run = (key) => runCli(args, { LEASH_HOME: home, PATH: root }, key);
  server.script({ status: 402 });
  const refused = await run(server.key);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/no credit/) });
  expect(statSync(home, { throwIfNoEntry: false })).toBeUndefined();

  const saved = await run(`\ufeff${server.key}\r\n`);
  const keyFile = join(
    home,
    'chat',
    readdirSync(join(home, 'chat')).find((name) => name.endsWith('.key')),
  );
  expect(saved.stdout).toContain(keyFile);
  expect([readFileSync(keyFile, 'utf8').trim(), statSync(keyFile).mode & 0o777]).toEqual([server.key, 0o600]);
  expect(JSON.stringify([refused, saved]) + readFileSync(join(home, 'chat', 'model.json'))).not.toContain('marker');

  // Another address is never offered the stored key.
  const elsewhere = await runCli(['model', '--base-url', `${server.url}/other`, '--json'], { LEASH_HOME: home });
  expect(elsewhere.json.reason).toBe('missing-key');
  await server.close();
});

test.each([
  ['linux', 'secret-tool', 'secret-service', 'case $1 in store) cat > "$0.kept";; lookup) cat "$0.kept";; esac'],
  ['darwin', 'security', 'keychain', `case $1 in -i) cut -d'"' -f2 > "$0.kept";; find-*) cat "$0.kept";; esac`],
])('on %s the key goes to %s on stdin', async (platform, tool, store, script) => {
  const folder = join(root, platform);
  mkdirSync(folder);
  writeFileSync(join(folder, tool), `#!/bin/sh\necho "$@" >> "$0.args"\n${script}\n`, { mode: 0o755 });
  vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
  vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);
  const ref = await storeKey(folder, 'sk-marker', false);
  expect([ref.store, await readKey(folder, ref)]).toEqual([store, 'sk-marker']);
  expect(readFileSync(join(folder, `${tool}.args`), 'utf8')).not.toContain('marker');
});

test('a URL may hold no secret, and a key never goes out in the clear', () => {
  expect(parseBaseUrl(' http://localhost:11434/v1/chat/completions/ ')).toBe('http://localhost:11434/v1');
  for (const url of ['localhost:11434', 'https://a:b@example.com', 'https://example.com/v1?key=1']) {
    expect(() => parseBaseUrl(url)).toThrow(/URL/);
  }
  const endpoint = { provider: 'openai-compatible', base_url: 'http://models.example/v1' };
  expect(() => checkEndpoint(endpoint)).not.toThrow();
  expect(() => checkEndpoint({ ...endpoint, key: 'k' })).toThrow(/https/);
});

test('`leash verify` passes with no wallet', async () => {
  const { code, json, stderr } = await runCli(['verify', '--json'], { LEASH_HOME: join(root, 'none') });
  expect([code, stderr]).toEqual([0, '']);
  const named = (state) => json.data.rows.filter((row) => row.state === state).map(({ capability }) => capability);
  expect(named('present')).toEqual(operationNames.filter((name) => name !== 'x402'));
  expect(named('absent')).toEqual(expect.arrayContaining(['x402', 'shell', 'files', 'an open-ended loop']));
});

test('a tool that is added to the catalog is absent, and fails the check until someone decides', async () => {
  vi.stubGlobal('LEASH_VERSION', 'test');
  operationNames.push('bridge');
  const rows = await verifyAgent().finally(() => operationNames.pop());
  expect(rows.filter(({ ok }) => !ok)).toMatchObject([{ capability: 'bridge', state: 'absent' }]);
});
