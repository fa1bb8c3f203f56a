import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { distDir } from '../../test/support/chain.ts';
import { until } from '../../test/support/until.ts';
import { isAnvilRunning, startAnvil } from './anvil.ts';
import { anvilRpc, fundAddress } from './anvil-rpc.ts';
import { readDeployment } from './deployment.ts';

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'leash-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test('a saved chain resumes on its port, with its balances and a clock that never runs backwards', async () => {
  const stateDir = temporaryFolder();
  const user = `0x${'12'.repeat(20)}`;
  const first = await startAnvil({ distDir, stateDir });
  onTestFinished(first.stop);
  const { url } = first;
  const port = Number(new URL(url).port);
  const headTime = async () => Number((await anvilRpc(url, 'eth_getBlockByNumber', 'latest', false)).timestamp);
  await anvilRpc(url, 'evm_increaseTime', 86_400);
  await fundAddress(url, readDeployment(distDir), user, { ETH: 5n });
  const before = await headTime();
  await expect(startAnvil({ distDir, port })).rejects.toThrow(/Anvil did not start.*in use/s);
  await first.stop();

  const second = await startAnvil({ distDir, stateDir, port });
  onTestFinished(second.stop);
  expect(await anvilRpc(url, 'eth_getBalance', user, 'finalized')).toBe('0x5');
  expect(await headTime()).toBeGreaterThanOrEqual(before);
});

test('without the binary, the error names its package', async () => {
  await expect(startAnvil({ distDir: temporaryFolder() })).rejects.toMatchObject({
    reason: 'anvil_missing',
    message: expect.stringContaining('@foundry-rs/anvil-'),
  });
});

test('an attached anvil ends with its parent, even a killed one', async () => {
  const contents = `require('./anvil.ts').startAnvil({ distDir: ${JSON.stringify(distDir)} })
    .then(({ url }) => { console.log(url); setTimeout(() => {}, 30_000); })`;
  const stdin = { contents, resolveDir: import.meta.dirname };
  const [script] = buildSync({ stdin, bundle: true, platform: 'node', write: false }).outputFiles;
  const parent = spawn(process.execPath, ['-e', script.text]);
  const url = String((await once(parent.stdout, 'data'))[0]).trim();
  expect(await isAnvilRunning(url)).toBe(true);
  parent.kill('SIGKILL');
  await until(async () => !(await isAnvilRunning(url)));
});
