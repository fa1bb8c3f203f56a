import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { buildMutant, mutants } from '../simulator/mutants.ts';

const root = join(import.meta.dirname, '../..');

function simulate(flags: string): string {
  const args = ['scripts/simulate.mjs', ...flags.split(' ')];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

test('the promises hold in a short run under faults', () => {
  const report = simulate('--seed 1 --operations 1000 --kills 15');
  // A run in which nothing was paid, refused, replayed or killed would prove nothing.
  for (const sign of [/on the chain: send \d{2,}/, /-exceeded \d/, /replayed \d/, /kill during recovery \d/])
    expect(report).toMatch(sign);
});

test('the checker catches a keeper that does not check request ids', () => {
  expect(simulate('--mutants --only id --seed 1 --operations 300 --kills 4')).toMatch(/no id check.*caught/);
});

test.each(mutants)('the mutant "$name" still fits the source', async (mutant) => {
  const folder = mkdtempSync(join(tmpdir(), 'leash-mutants-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await expect(buildMutant(mutant, join(folder, 'keeper.cjs'))).resolves.toBeDefined();
});

test("the checker imports none of the wallet's code", () => {
  const folder = join(root, 'test/simulator/check');
  const imported = readdirSync(folder).flatMap((name) =>
    Array.from(readFileSync(join(folder, name), 'utf8').matchAll(/from '(.*)'/g), ([, path]) => path),
  );
  expect(imported.filter((path) => !path.startsWith('./') && path !== 'viem/utils')).toEqual([]);
});
