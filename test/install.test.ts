// What the installer refuses. test/slow/install.test.ts has the installations.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { startNodeMirror } from './support/node-mirror.ts';
import { checkout, run } from './support/outside.ts';

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'leash-install-'));
});
afterEach(() => rmSync(folder, { recursive: true }));

const install = (source, env = {}) =>
  run(['sh', join(checkout, 'install.sh'), source], { env: { HOME: folder, ...env } });
const installed = () => readdirSync(join(folder, '.local'), { recursive: true }).sort();

test('a Node whose checksum is wrong is not installed', async () => {
  const mirror = await startNodeMirror(join(folder, 'mirror'), { corrupt: true });
  onTestFinished(mirror.close);
  const { code, stderr } = await install(checkout, mirror.env);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/checksum of node-v24\S+ is wrong/)]);
  expect(mirror.requests).toHaveLength(2);
  expect(installed()).toEqual(['bin', 'share', 'share/leash']);
});

test('a source that is not Leash is named', async () => {
  expect((await install(join(folder, 'missing.tgz'))).stderr).toContain('is not a folder, a tarball or a git URL');
  expect((await install(folder)).stderr).toContain('is not a checkout of Leash');
  expect(installed()).toEqual(['bin', 'share', 'share/leash']);
});

test("someone else's `leash` is left alone", async () => {
  mkdirSync(join(folder, '.local/bin'), { recursive: true });
  writeFileSync(join(folder, '.local/bin/leash'), 'theirs');
  expect((await install(checkout)).stderr).toContain('was not put there by this script');
  expect(readFileSync(join(folder, '.local/bin/leash'), 'utf8')).toBe('theirs');
});
