import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { createVault, openVault } from './vault.ts';

const folder = mkdtempSync(join(tmpdir(), 'leash-vault-'));
afterAll(() => rmSync(folder, { recursive: true }));

const passphrase = 'caf\u00e9 au lait';
const contents = { ledgerKey: 'a-secret', policy: null, config: { 'default-chain': 'base' } };
const cheap = { N: 16, r: 8, p: 1 };
function newVault(name) {
  createVault(join(folder, name), passphrase, contents, cheap);
  return join(folder, name);
}

test('it is private, opens however the accent was typed, and is never overwritten', async () => {
  const path = newVault('plain');
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(readFileSync(path, 'utf8')).not.toContain('a-secret');
  expect(() => createVault(path, 'another passphrase', contents, cheap)).toThrow(/already a wallet/);
  expect((await openVault(path, 'cafe\u0301 au lait')).contents).toEqual(contents);
  await expect(openVault(path, 'cafe au lait')).rejects.toMatchObject({ reason: 'wrong-passphrase' });
  expect(() => createVault(join(folder, 'weak'), 'short', contents, cheap)).toThrow(/at least 8/);
});

test('a change is on disk before it shows, and one that fails leaves no trace', async () => {
  const path = newVault('changed');
  const vault = await openVault(path, passphrase);
  const changing = vault.changePassphrase('the next one');
  vault.update((draft) => Object.assign(draft, { policy: 'kept' }));
  await changing;
  expect(() => vault.update((draft) => Object.assign(draft, { policy: 'lost' }).missing())).toThrow();
  expect([vault.contents.policy, vault.accepts('the next one'), vault.accepts(passphrase)]).toEqual([
    'kept',
    true,
    false,
  ]);
  expect((await openVault(path, 'the next one')).contents.policy).toBe('kept');
});

test.each([
  ['wrong-passphrase', (text) => text.replace('"base"', '"evil"')],
  ['wrong-passphrase', (text) => text.replace(/("tag":".{8})[^"]*/, '$1')],
  ['wrong-passphrase', (text) => text.replace('"data":"', '"data":"AAAA')],
  ['vault-damaged', (text) => text.replace('"N":16', `"N":${2 ** 30}`)],
  ['vault-damaged', (text) => text.slice(0, 100)],
  ['vault-too-new', (text) => text.replace('"version":1', '"version":2')],
])('altered file %# is %s', async (reason, alter) => {
  const path = newVault(`altered-${Math.random()}`);
  writeFileSync(path, alter(readFileSync(path, 'utf8')));
  await expect(openVault(path, passphrase)).rejects.toMatchObject({ reason });
});
