import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { importKey, keyFromPhrase, newPhrase, parsePhrase } from './keys.ts';

const platform = `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
const castBinary = createRequire(import.meta.url).resolve(`@foundry-rs/cast-${platform}/bin/cast`);
const cast = (...args) => execFileSync(castBinary, ['wallet', ...args], { encoding: 'utf8' }).trim();

// From the test vectors of BIP-39.
const abandon = `${'abandon '.repeat(11)}about`;
const legal = 'legal winner thank year wave sausage worth useful legal winner thank yellow';
const zoo = `${'zoo '.repeat(23)}vote`;

test('derives the well-known addresses', () => {
  expect(keyFromPhrase(abandon).address).toBe('0x9858EfFD232B4033E47d90003D41EC34EcaEda94');
  expect(keyFromPhrase(`${'test '.repeat(11)}junk`, 1).address).toBe('0x70997970C51812dc3A010C7d01b50e0d17dc79C8');
});

test.each([
  [legal, 0],
  [zoo, 7],
  [newPhrase(), 2 ** 31 - 1],
])('phrase %# agrees with cast', (phrase, index) => {
  expect(keyFromPhrase(phrase, index).privateKey).toBe(cast('private-key', phrase, `${index}`));
});

test('reads a phrase as it is pasted', () => {
  const numbered = legal.split(' ').map((word, i) => `${i + 1}. ${word}`);
  const columns = numbered.slice(0, 6).map((left, i) => `${left}\t${numbered[i + 6]}`);
  for (const pasted of [
    ` "${legal.toUpperCase()}"\r\n`,
    legal.replaceAll(' ', ',\u00a0'),
    numbered.join('\n'),
    columns.join('\n'),
  ]) {
    expect(parsePhrase(pasted)).toBe(legal);
  }
});

test.each(['"KEY"', "'KEY',", 'PRIVATE_KEY=KEY', 'export KEY_1="KEY"'])(
  'a key copied as %s is that key',
  async (line) => {
    const key = `0x${'ab'.repeat(32)}`;
    expect((await importKey(line.replace(/\bKEY\b/, key))).privateKey).toBe(key);
  },
);

test.each([
  [legal.replace('sausage', 'sausag'), /^Word 6 is not/],
  [legal.replace('yellow', 'sausage'), /checksum/],
  [legal.replace('yellow', ''), /this has 11/],
  [`0x${'ab'.repeat(31)}`, /64 hex digits/],
  ['f'.repeat(64), /outside the range/],
  ['{"sausage', /version 3 keystore/],
])('bad secret %# is explained and not echoed', async (secret, message) => {
  const error = await importKey(secret).catch((thrown) => thrown);
  expect(error.message).toMatch(message);
  expect(error.message).not.toMatch(/sausag|abab|ffff/);
});

test('reads a keystore that cast wrote', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'leash-keystore-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const { privateKey, address } = keyFromPhrase(legal);
  cast('import', 'one', '--keystore-dir', folder, '--private-key', privateKey, '--unsafe-password', 'pässword');
  const keystore = readFileSync(join(folder, 'one'), 'utf8');
  expect(await importKey(keystore, { password: 'pässword' })).toEqual({ privateKey, address });
  await expect(importKey(keystore, { password: 'password' })).rejects.toThrow(/not the keystore's password/);
  await expect(importKey(keystore.replace(/"n":\d+/, `"n":${2 ** 30}`), { password: 'x' })).rejects.toThrow(/256 MB/);
});

test('reads the PBKDF2 vector of the Web3 Secret Storage definition', async () => {
  const crypto = {
    cipher: 'aes-128-ctr',
    cipherparams: { iv: '6087dab2f9fdbbfaddc31a909735c1e6' },
    ciphertext: '5318b4d5bcd28de64ee5559e671353e16f075ecae9f99c7a79a38af5f869aa46',
    kdf: 'pbkdf2',
    kdfparams: {
      c: 262144,
      prf: 'hmac-sha256',
      salt: 'ae3cd4e7013836a3df6bd7241b12db061dbe2c6785853cce422d148a624ce0bd',
    },
    mac: '517ead924a9d0dc3124507e3393d175ce3ff7c1e96529c6c555ce9e51205e9b2',
  };
  const { privateKey } = await importKey(JSON.stringify({ version: 3, crypto }), { password: 'testpassword' });
  expect(privateKey).toBe('0x7a28b5ba57c53603b0b07b56bba752f7784bf506fa95edc395f5cf6c7514fe9d');
});
