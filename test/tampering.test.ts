import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import Database from 'libsql';
import { expect } from 'vitest';
import { SENDS } from './support/proxy.ts';
import { budgetOf, scenario, usdc } from './support/scenario.ts';
import { until } from './support/until.ts';
import { limits, runCli } from './support/wallet.ts';

const ten = { rules: { assets: { USDC: limits(10) } } };
const parts = ['', '-wal', '-shm'];

/** From a process of its own, so that no connection of the test outlives it. */
function sql(wallet, statements: string) {
  execFileSync(process.execPath, [
    '-e',
    'new (require("libsql"))(process.argv[1]).exec(process.argv[2])',
    wallet.files.ledger,
    statements,
  ]);
}

async function spendSix(wallet) {
  await wallet.write('send', usdc(6, { request_id: 'six' }));
  await wallet.settled('six');
}

async function expectFrozen(wallet, chain, why: RegExp) {
  const reply = await wallet.write('send', usdc('3.5'));
  expect(reply).toMatchObject({ reason: 'wallet-frozen', message: expect.stringMatching(why) });
  expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(6_000_000n);
}

scenario('an edit to policy.yaml stops everything until it is applied or undone', ten, async (wallet, chain) => {
  const applied = readFileSync(wallet.files.policy, 'utf8');
  for (const text of [wallet.policyText(), '[]', '', applied.slice(0, -40), applied.replace('perDay', 'perday')]) {
    writeFileSync(wallet.files.policy, text);
    expect((await wallet.write('send', usdc(1))).reason).toBe('policy-changed-not-applied');
  }
  rmSync(wallet.files.policy);
  await wallet.restart();
  expect((await wallet.write('send', usdc(1))).reason).toBe('policy-changed-not-applied');
  expect(await chain.nonceOf(wallet.address, 'pending')).toBe(0);
  writeFileSync(wallet.files.policy, `# only a comment is new\r\n${applied}`);
  expect((await wallet.write('send', usdc(1))).ok).toBe(true);
});

scenario('a ledger deleted under a running keeper is put back whole', ten, async (wallet, chain) => {
  await spendSix(wallet);
  for (const part of parts) rmSync(wallet.files.ledger + part);
  await expectFrozen(wallet, chain, /deleted/);
  await wallet.restart();
  await expectFrozen(wallet, chain, /deleted/);
  await wallet.owner('unfreeze');
  expect((await wallet.write('send', usdc(6))).reason).toBe('total-exceeded');
  expect((await wallet.write('send', usdc(6, { request_id: 'six' }))).data.outcome).toBe('replayed_idempotent');
});

const offline = {
  deleted: (wallet) => parts.map((part) => rmSync(wallet.files.ledger + part, { force: true })),
  overwritten: (wallet) => parts.map((part) => writeFileSync(wallet.files.ledger + part, 'x'.repeat(9000))),
  'relieved of its totals': (wallet) => sql(wallet, "DELETE FROM state WHERE scope = 'total'"),
  'given other totals': (wallet) => sql(wallet, "UPDATE state SET value = replace(value, '6000000', '0')"),
  'relieved of a request': (wallet) => sql(wallet, 'DELETE FROM requests'),
  'given another history': (wallet) => sql(wallet, "UPDATE events SET type = 'x' WHERE type = 'signed'"),
  'cut short': (wallet) => sql(wallet, 'DELETE FROM events WHERE seq > 2'),
};
for (const [name, tamper] of Object.entries(offline)) {
  scenario(`a ledger that was ${name} freezes the wallet until the owner has seen it`, ten, async (wallet, chain) => {
    await spendSix(wallet);
    await wallet.kill();
    tamper(wallet);
    await wallet.unlock();
    await expectFrozen(wallet, chain, /ledger/);
    await wallet.restart();
    await expectFrozen(wallet, chain, /ledger/);
    expect((await wallet.call('unfreeze')).error).toBe('tty_required');
    expect((await wallet.owner('unfreeze')).data.warnings.join()).toContain('forgotten');
    await wallet.restart();
    expect((await wallet.write('send', usdc(1))).data).toMatchObject({ status: 'confirmed', nonce: 1 });
  });
}

scenario('an edit under a running keeper is noticed, and loses no spending', ten, async (wallet, chain) => {
  await spendSix(wallet);
  sql(wallet, 'DELETE FROM state');
  await expectFrozen(wallet, chain, /ledger/);
  await wallet.restart();
  expect((await budgetOf(wallet, 'USDC')).spent_total).toBe('6');
});

scenario('audit verify finds a change that unlock does not look for, and freezes', {}, async (wallet, chain) => {
  await spendSix(wallet);
  await wallet.kill();
  sql(wallet, 'UPDATE requests SET keeps_id = 0');
  await wallet.unlock();
  expect((await wallet.owner('audit_verify')).reason).toBe('ledger-damaged');
  await expectFrozen(wallet, chain, /changed or removed/);
});

scenario('an old copy of the ledger is noticed by the nonce', ten, async (wallet, chain) => {
  await wallet.kill();
  sql(wallet, `VACUUM INTO '${wallet.home}/old'`);
  await wallet.unlock();
  await spendSix(wallet);
  await wallet.kill();
  offline.deleted(wallet);
  copyFileSync(`${wallet.home}/old`, wallet.files.ledger);
  await wallet.unlock();
  expect((await wallet.write('send', usdc(6, { request_id: 'six' }))).reason).toBe('wallet-frozen');
  await expectFrozen(wallet, chain, /1 transaction on sandbox/);
  expect((await wallet.call('unfreeze', { preview: true })).data.missed).toEqual([
    { chain: 'sandbox', account: 'main', transactions: 1 },
  ]);
});

scenario('while the ledger cannot be written, nothing is signed', {}, async (wallet, chain) => {
  const other = new Database(wallet.files.ledger);
  other.exec('BEGIN IMMEDIATE');
  expect((await wallet.write('send', usdc(1, { request_id: 'a' }))).reason).toBe('ledger-unwritable');
  expect(wallet.proxy.calls.filter(({ method }) => SENDS.includes(method))).toEqual([]);
  other.exec('ROLLBACK');
  expect((await wallet.write('send', usdc(1, { request_id: 'a' }))).data.status).toBe('confirmed');
  expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(1_000_000n);
  other.close();
});

scenario('a home has one keeper, which a signal cannot open to a debugger', {}, async (wallet) => {
  const second = await runCli(['unlock', '--passphrase-file', wallet.passphraseFile, '--json'], wallet.env);
  expect(second.json.data?.pid ?? wallet.started.pid).toBe(wallet.started.pid);
  process.kill(wallet.started.pid, 'SIGUSR1');
  await wallet.write('send', usdc(1));
  expect(wallet.stderr()).not.toContain('Debugger');
  expect((await wallet.call('lock')).ok).toBe(true);
  await until(async () => (await wallet.call('balance')).reason === 'wallet-locked');
});

scenario(
  'a queued request in a ledger that is not trusted may have been paid, and keeps its id',
  {},
  async (wallet) => {
    wallet.proxy.swallow();
    for (let amount = 1; amount <= 16; amount++) await wallet.write('send', usdc(amount, { wait: 0 }));
    const queued = usdc(17, { request_id: 'queued', wait: 1 });
    expect((await wallet.write('send', queued)).data).toMatchObject({ status: 'pending', transactions: [] });
    await wallet.kill();
    offline['given another history'](wallet);
    await wallet.unlock();
    await wallet.owner('unfreeze');
    expect(await wallet.write('send', queued)).toMatchObject({
      reason: 'ledger-distrusted',
      data: { status: 'failed' },
    });
  },
);
