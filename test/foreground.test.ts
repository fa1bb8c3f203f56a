import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { type Chain, distDir, startChain } from './support/chain.ts';
import { until } from './support/until.ts';
import { startWallet, type Wallet } from './support/wallet.ts';

let chain: Chain;
let wallet: Wallet;
beforeAll(async () => {
  chain = await startChain();
  wallet = await startWallet(chain);
  await wallet.kill();
});
afterAll(() => Promise.all([wallet?.stop(), chain?.stop()]));

const isLocked = async () => (await wallet.call('hello')).reason === 'wallet-locked';

async function unlockInForeground() {
  const args = ['unlock', '--foreground', '--passphrase-file', wallet.passphraseFile, '--json'];
  const command = spawn(process.execPath, [join(distDir, 'leash.cjs'), ...args], { env: wallet.env });
  onTestFinished(() => void command.kill('SIGKILL'));
  const exitCode = once(command, 'exit').then(([code]) => code);
  const [line] = await once(createInterface({ input: command.stdout }), 'line');
  expect((await wallet.call('address')).data.address).toBe(wallet.address);
  expect(command.exitCode).toBeNull();
  return { command, exitCode, keeperPid: JSON.parse(line).data.pid };
}

test.each([
  ['SIGTERM', ({ command }) => command.kill('SIGTERM'), 0],
  ['`leash lock`', () => wallet.cli(['lock']), 0],
  ["the keeper's death", ({ keeperPid }) => process.kill(keeperPid, 'SIGKILL'), 1],
  ['its own death', ({ command }) => command.kill('SIGKILL'), null],
])('`unlock --foreground` serves until %s, and leaves no keeper', async (_, end, exitCode) => {
  const running = await unlockInForeground();
  await end(running);
  expect(await running.exitCode).toBe(exitCode);
  await until(isLocked);
});
