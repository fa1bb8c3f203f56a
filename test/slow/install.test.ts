import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startNodeMirror } from '../support/node-mirror.ts';
import { checkout, freshClone, output, run } from '../support/outside.ts';

const folder = mkdtempSync(join(tmpdir(), 'leash-install-'));
const clone = freshClone(join(folder, 'clone'));
const { version } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
afterAll(() => rmSync(folder, { recursive: true }));

function user(name: string, more = {}) {
  const prefix = join(folder, name);
  const env = { LEASH_PREFIX: prefix, LEASH_HOME: join(prefix, 'wallet'), ...more };
  return {
    prefix,
    install: (...source) => output(['sh', join(clone, 'install.sh'), ...source], { env, cwd: folder }),
    leash: (...args) => run([join(prefix, 'bin/leash'), ...args], { env, cwd: folder }),
  };
}

test('from a checkout, then upgraded from a tarball under a running keeper', async () => {
  const { prefix, install, leash } = user("it's mine");
  expect(await install()).not.toContain('older keeper');
  expect(await output(['git', 'status', '--porcelain', '--ignored'], { cwd: clone })).toBe('');
  onTestFinished(() => leash('sandbox', 'down'));
  const { address } = JSON.parse((await leash('sandbox', 'up', '--json')).stdout).data;

  await output(['tar', '-czf', join(folder, 'leash.tgz'), 'leash-wallet'], {
    cwd: join(prefix, 'share/leash/app/node_modules'),
  });
  expect(await install('leash.tgz')).toContain('An older keeper is still running. Restart it: leash sandbox down');
  await leash('sandbox', 'down');
  expect(JSON.parse((await leash('sandbox', 'up', '--json')).stdout).data.address).toBe(address);
  expect(readdirSync(join(prefix, 'share/leash'))).toEqual(['app']);
});

test('from a git URL, with a Node of its own when the one on PATH is too old', async () => {
  const mirror = await startNodeMirror(join(folder, 'mirror'));
  onTestFinished(mirror.close);
  const { prefix, install, leash } = user('old-node', mirror.env);
  await output(['git', 'tag', 'v1'], { cwd: clone });
  await install(`git+file://${clone}#v1`);
  expect(existsSync(join(prefix, 'share/leash/node/bin/node'))).toBe(true);
  expect((await leash('--version')).stdout).toBe(`${version}\n`);

  // A failed upgrade leaves what was there, and Node is not downloaded twice.
  await expect(install(`file://${clone}#no-such-tag`)).rejects.toThrow('Nothing was changed');
  expect((await leash('--version')).stdout).toBe(`${version}\n`);
  expect(mirror.requests).toHaveLength(2);
});
