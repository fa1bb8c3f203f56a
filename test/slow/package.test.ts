import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { checkout, freshClone, output, run } from '../support/outside.ts';

const folder = mkdtempSync(join(tmpdir(), 'leash-package-'));
const clone = freshClone(join(folder, 'clone'));
afterAll(() => rmSync(folder, { recursive: true }));

/** Runs the demo with a wallet of its own, and stops whatever it leaves running. */
async function expectDemo(command: string[], cwd: string, program: string) {
  const env = { LEASH_HOME: mkdtempSync(join(folder, 'home-')) };
  onTestFinished(() => run([program, 'sandbox', 'down'], { env }));
  expect(await output(command, { cwd, env })).toMatch(/confirmed[\s\S]+recipient-not-in-allowlist/i);
}

async function projectWith(name: string, source: string) {
  const cwd = join(folder, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{ "private": true }');
  await output(['npm', 'install', '--no-audit', source], { cwd });
  const program = join(cwd, 'node_modules/.bin/leash');
  await expectDemo([program, 'sandbox', 'demo'], cwd, program);
  return cwd;
}

const usesTypes = `import { openWallet } from 'leash-wallet';
export async function pay(): Promise<string | undefined> {
  // @ts-expect-error an amount is a string
  await openWallet().send({ to: '@alice', amount: 1 });
  const reply = await openWallet().send({ to: '@alice', amount: '1' });
  return reply.ok ? reply.data.tx_hash : reply.reason;
}
`;

test('`npm start` on a fresh clone runs the demo', () =>
  expectDemo(['npm', 'start'], clone, join(clone, 'dist/leash.cjs')));

test("`npm pack`'s tarball installs small, runs the demo and holds the library with its types", async () => {
  await output(['npm', 'pack', '--pack-destination', folder], { cwd: clone });
  const cwd = await projectWith(
    'from-tarball',
    join(
      folder,
      readdirSync(folder).find((name) => name.endsWith('.tgz')),
    ),
  );

  const files = readdirSync(join(cwd, 'node_modules'), { recursive: true }).filter((path) => !path.includes('anvil'));
  const bytes = files.reduce((sum, path) => sum + statSync(join(cwd, 'node_modules', path)).size, 0);
  expect(bytes).toBeLessThan(30e6);
  expect(readFileSync(join(cwd, 'node_modules/leash-wallet/dist/LICENSES.txt'), 'utf8')).toMatch(/^viem \S+ \(MIT\)$/m);

  const env = { LEASH_HOME: join(folder, 'none') };
  for (const load of ["import('leash-wallet')", "Promise.resolve(require('leash-wallet'))"]) {
    const script = `${load}.then((leash) => leash.openWallet().balance()).then(({ reason }) => console.log(reason))`;
    expect(await output(['node', '-e', script], { cwd, env })).toBe('no-wallet\n');
  }
  for (const file of ['a.mts', 'a.cts']) writeFileSync(join(cwd, file), usesTypes);
  const tsc = [join(checkout, 'node_modules/.bin/tsc'), '--strict', '--noEmit', '--module', 'node16'];
  await output([...tsc, 'a.mts', 'a.cts'], { cwd });
});

test('a git URL installs and runs the demo', () => projectWith('from-git', `git+file://${clone}`));

test('a global install from git works with --install-links, and without it says so', async () => {
  const install = ['npm', 'install', '--global', '--prefix', join(folder, 'global'), `git+file://${clone}`];
  expect((await run(install, { cwd: folder })).stderr).toContain('add --install-links');
  await output([...install, '--install-links'], { cwd: folder });
  expect(await output([join(folder, 'global/bin/leash'), '--help'])).toContain('sandbox demo');
});
