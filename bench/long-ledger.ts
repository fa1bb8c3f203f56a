import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Chain } from '../test/support/chain.ts';
import type { Wallet } from '../test/support/wallet.ts';
import { expectOk, memoryMb, ms, race, target, timeOf } from './measure.ts';
import { quiet } from './trips.ts';

const payment = { to: '@alice', amount: '1', token: 'USDC' };

export async function fillLedger(wallet: Wallet, entries: number) {
  await wallet.settled(expectOk(await wallet.write('send', payment)).data.request_id);
  // The same passphrase again, to give the vault the key derivation that a real one has.
  expectOk(await wallet.owner('passphrase_change', { new_passphrase: 'correct horse battery' }));
  await wallet.kill();
  const script = ['scripts/run.mjs', 'bench/fill-ledger.ts', wallet.files.ledger, String(entries)];
  execFileSync(process.execPath, script, { input: wallet.ledgerKey });
  const unlockMs = await timeOf(async () => {
    expectOk((await wallet.cli(['unlock', '--passphrase-file', wallet.passphraseFile, '--json'])).json);
  });
  expectOk(await wallet.call('lock'));
  await wallet.unlock();
  const size = `${(statSync(wallet.files.ledger).size / 1e9).toFixed(1)} GB`;
  target(
    `\`unlock\` with ${entries.toLocaleString('en')} requests`,
    'under 2 s',
    `${ms(unlockMs)} ms (${size})`,
    unlockMs < 2000,
  );
}

export async function benchLongLedger(empty: Wallet, long: Wallet) {
  for (const { proxy } of [empty, long]) proxy.setDelay(0);
  const work = {
    'A payment': async (wallet: Wallet) => expectOk(await wallet.write('send', payment), 'confirmed'),
    '`policy show`': async (wallet: Wallet) => expectOk(await wallet.call('policy_show')),
  };
  for (const [name, act] of Object.entries(work)) {
    const times = await race(301, { empty: () => act(empty), long: () => act(long) });
    const ratio = times.long / times.empty;
    target(
      `${name} on that ledger`,
      'at most 1.2 × an empty one',
      `${times.long.toFixed(2)} ms against ${times.empty.toFixed(2)}: ${ratio.toFixed(2)} ×`,
      ratio <= 1.2,
    );
  }
}

export function reportMemory(long: Wallet) {
  const megabytes = memoryMb(long.started.pid);
  target('The keeper at work on that ledger', 'under 150 MB', `${megabytes.toFixed(0)} MB`, megabytes < 150);
}

export async function benchIdle(wallet: Wallet, chain: Chain) {
  expectOk(await wallet.write('send', payment), 'confirmed');
  await quiet(wallet, chain);
  wallet.proxy.reset();
  await sleep(10_000);
  const [megabytes, calls] = [memoryMb(wallet.started.pid), wallet.proxy.calls.length];
  target(
    'Idle keeper, after a payment',
    'under 90 MB, no RPC call',
    `${megabytes.toFixed(0)} MB, ${calls} calls in 10 s`,
    megabytes < 90 && calls === 0,
  );
}
