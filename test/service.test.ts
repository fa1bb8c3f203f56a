import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, cpSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchdPlist, systemdUnit } from '../src/setup/service-units.ts';
import { paired } from './support/agents.ts';
import { type Chain, startChain } from './support/chain.ts';
import { until } from './support/until.ts';
import { passphrase, startWallet, type Wallet } from './support/wallet.ts';

const isRoot = process.getuid() === 0;
let chain: Chain;
let wallet: Wallet;
beforeAll(async () => {
  chain = await startChain();
  wallet = await startWallet(chain, { vault: paired('remote') });
  await wallet.kill();
});
afterAll(() => Promise.all([wallet.stop(), chain.stop()]));

async function install(dir, args = [], { passphraseFile = wallet.passphraseFile, ...env } = {}) {
  const where = ['--dir', join(wallet.home, dir), '--passphrase-file', passphraseFile];
  return (await wallet.cli(['service', 'install', ...where, ...args, '--json'], env)).json;
}

test("the unit's own command unlocks the wallet from a private file, and ends cleanly on `lock`", async () => {
  const { data } = await install('unit', ['--manager', 'systemd', '--listen', '0']);
  const unit = readFileSync(data.unit, 'utf8');
  expect(unit).not.toContain(passphrase);
  expect(statSync(data.passphrase_file).mode & 0o777).toBe(0o600);

  const wordsOf = (key) => JSON.parse(`[${unit.match(`\n${key}=(.*)`)[1].replaceAll('" "', '","')}]`);
  const [program, ...args] = wordsOf('ExecStart');
  const service = spawn(program, args, {
    env: Object.fromEntries(wordsOf('Environment').map((pair) => pair.split('='))),
  });
  onTestFinished(() => void service.kill());
  const exited = once(service, 'exit');
  await until(async () => (await wallet.call('hello')).ok);
  const passphraseCheck = async () =>
    (await wallet.owner('doctor')).data.checks.find(({ name }) => name === 'passphrase').status;
  expect(await passphraseCheck()).toBe('ok');
  chmodSync(data.passphrase_file, 0o640);
  expect(await passphraseCheck()).toBe('fail');
  await wallet.cli(['lock']);
  expect(await exited).toEqual([0, null]);
});

test('a wrong passphrase, plain HTTP off loopback or no wallet writes nothing', async () => {
  const passphraseFile = join(wallet.home, 'wrong');
  writeFileSync(passphraseFile, 'not the passphrase');
  expect((await install('never', [], { passphraseFile })).reason).toBe('wrong-passphrase');
  expect((await install('never', ['--listen', '0.0.0.0:0'])).reason).toBe('tls-required');
  expect((await install('never', [], { LEASH_HOME: join(wallet.home, 'none') })).reason).toBe('no-wallet');
  expect(existsSync(join(wallet.home, 'never'))).toBe(false);
});

test("it runs as the wallet's owner, and another wallet's service is not replaced", async () => {
  const other = join(wallet.home, 'other');
  mkdirSync(other);
  cpSync(wallet.files.vault, join(other, 'vault.json'));
  if (isRoot) chownSync(join(other, 'vault.json'), 65534, 65534);
  const { data } = await install('owned', ['--manager', 'launchd'], { LEASH_HOME: other });
  expect(statSync(data.passphrase_file).uid).toBe(isRoot ? 65534 : process.getuid());
  expect(readFileSync(data.unit, 'utf8').includes('<key>UserName</key><string>nobody</string>')).toBe(isRoot);
  expect((await install('owned', ['--manager', 'launchd'])).reason).toBe('service-exists');
});

const odd = { command: [process.execPath, '/a b/"c"\\$HOME%h<&>'], home: '/a b/100%$x' };

test('odd paths stay text', () => {
  expect(systemdUnit(odd)).toContain(String.raw`"/a b/\"c\"\\$$HOME%%h<&>"`);
  expect(systemdUnit(odd)).toContain('Environment="LEASH_HOME=/a b/100%%$x"');
  expect(launchdPlist(odd)).toContain('%h&lt;&amp;&gt;</string>');
});

test.runIf(!spawnSync('systemd-analyze', ['--version']).error).each(['nobody', undefined])(
  'systemd accepts the unit for %s',
  (user) => {
    const path = join(wallet.home, 'leash.service');
    writeFileSync(path, systemdUnit({ ...odd, user }));
    const { status, stderr } = spawnSync('systemd-analyze', ['verify', '--man=no', path], { encoding: 'utf8' });
    expect([status, stderr.match(/.*leash\.service.*/g)?.filter((line) => !line.includes('nobody')) ?? []]).toEqual([
      0,
      [],
    ]);
  },
);
