// The command line where no keeper is needed.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';

const program = resolve('dist/leash.cjs');
const home = mkdtempSync(join(tmpdir(), 'leash-usage-'));
afterAll(() => rmSync(home, { recursive: true }));

const run = (line, env = {}, nodeFlags = []) =>
  spawnSync(process.execPath, [...nodeFlags, program, ...line.split(' ')], {
    env: { LEASH_HOME: home, ...env },
    encoding: 'utf8',
  });

test.each([
  ['sned @alice 1', 'unknown-command', 'Did you mean `leash send`?'],
  ['policy aply', 'unknown-command', 'Did you mean `leash policy apply`?'],
  ['borrow USDC 5', 'unknown-command', 'Did you mean `leash aave borrow`?'],
  ['book', 'missing-command', 'list, add, remove'],
  ['send @alice 1 --tokn USDC', 'unknown-option', 'Did you mean "--token"?'],
  ['send @alice 1 --token USDC --token=WBTC', 'repeated-option', '--token'],
  ['send @alice 1 USDC', 'extra-argument', 'write --token USDC'],
  ['send @alice 1 --memo --broadcast', 'missing-value', '--memo'],
  ['send @alice 1 --broadcast=false', 'unexpected-value', '--broadcast'],
  ['send @alice 1 --broadcast', 'confirmation-required', '--yes'],
  ['book add alice 0x1 --chain base', 'unknown-option', '--chain'],
  ['account derive main --index x --as y', 'bad-field', 'whole number'],
  ['unlock --listen 0.0.0.0:4748', 'tls-required', '--tls-cert'],
  ['init', 'tty-required', '--passphrase-file'],
  ['init --chain bsae', 'unknown-chain', '"base"'],
  ['--chain base balance', 'no-wallet', '`leash init`'],
  ['--sandbox balance', 'wallet-locked', '`leash sandbox up`'],
  ['doctor', 'check-failed', '`leash init`'],
])('`leash %s --json` is one line, with the reason %s', (line, reason, words) => {
  const { stdout, status } = run(`${line} --json`);
  expect(stdout.split('\n')).toHaveLength(2);
  expect(JSON.parse(stdout)).toMatchObject({ ok: false, reason, message: expect.stringContaining(words) });
  expect(status).toBe(1);
});

test('a secret typed in the wrong place is not repeated', () => {
  for (const line of ['account import old hunter2', 'unlock --passphrase=hunter2', 'init --passphrase-file hunter2']) {
    const { stdout, stderr, status } = run(line);
    expect([status, stdout]).toEqual([1, '']);
    expect(stderr).toMatch(/^Error: /);
    expect(stderr).not.toContain('hunter2');
  }
});

test('help has examples and no colour in a pipe, and the version is the package’s', () => {
  const { stdout, status } = run('send --help');
  expect(status).toBe(0);
  expect(stdout).toContain('Usage: leash send TO [AMOUNT]');
  expect(stdout).toContain('leash send @alice 1.5 --token USDC');
  expect(stdout).not.toContain('\x1b');
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(JSON.parse(run('--version', { LEASH_JSON: '1' }).stdout).data.version).toBe(version);
});

test("an agent's command loads one small file and nothing heavy", () => {
  const probe = join(home, 'probe.cjs');
  const report = 'console.error(JSON.stringify([Object.keys(require.cache), [...process.moduleLoadList]]))';
  writeFileSync(probe, `process.on('exit', () => ${report})`);
  const { stderr } = run('send @alice 1 --broadcast --yes --request-id a --json', {}, ['--require', probe]);
  const [files, builtins] = JSON.parse(stderr);
  expect(files.slice(1)).toEqual([program]);
  expect(builtins.filter((name) => /^NativeModule (crypto|https?|tls|child_process|readline)$/.test(name))).toEqual([]);
  expect(statSync(program).size).toBeLessThan(56_000);
});

describe('completions', () => {
  const offers = {
    bash: (script, line) => [
      `source ${script}; COMP_WORDS=(${line.replace(/ $/, " ''")}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
       _leash; printf '%s\\n' "\${COMPREPLY[@]}"`,
    ],
    fish: (script, line) => [`source ${script}; complete -C '${line}'`],
  };

  for (const [shell, ask] of Object.entries(offers)) {
    test.skipIf(spawnSync(shell, ['--version']).error)(`work in ${shell}`, () => {
      const script = join(home, `leash.${shell}`);
      writeFileSync(script, run(`completions ${shell}`).stdout);
      const options = { encoding: 'utf8', env: { PATH: process.env.PATH, HOME: home } };
      const complete = (line) =>
        execFileSync(shell, ['-c', ...ask(script, line)], options)
          .trim()
          .split('\n')
          .sort();
      expect(complete('leash bal')).toEqual(['balance']);
      expect(complete('leash --chain base book ')).toEqual(['add', 'list', 'remove']);
      expect(complete('leash send @alice 1 --bro')).toEqual(['--broadcast']);
      expect(complete('leash swap ETH USDC 1 --via ')).toEqual(['0x', 'auto', 'uniswap-v3']);
    });
  }
});
