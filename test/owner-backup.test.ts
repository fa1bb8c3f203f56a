import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Ledger } from '../src/ledger/ledger.ts';
import { openVault } from '../src/vault/vault.ts';
import { type Chain, startChain } from './support/chain.ts';
import { limits, passphrase, runCli, startWallet, type Wallet } from './support/wallet.ts';

const folder = mkdtempSync(join(tmpdir(), "leash-o'wner-"));
let chain: Chain;
let wallet: Wallet;
beforeAll(async () => {
  chain = await startChain();
  wallet = await startWallet(chain, { rules: { assets: { USDC: limits(10, 1000) } } });
});
afterAll(async () => {
  await Promise.all([wallet?.stop(), chain?.stop()]);
  rmSync(folder, { recursive: true });
});

const asOwner = async (home, ...args) =>
  (await runCli([...args, '--json', '--passphrase-file', wallet.passphraseFile], { LEASH_HOME: home, HOME: folder }))
    .json;

test('of two inits at once one wins, with a ledger that fits its key', async () => {
  const home = join(folder, 'raced');
  const replies = await Promise.all([asOwner(home, 'init'), asOwner(home, 'init')]);
  expect(replies.map(({ reason }) => reason).sort()).toEqual(['wallet-exists', undefined]);
  const { contents } = await openVault(join(home, 'vault.json'), passphrase);
  expect(contents.accounts.map(({ address }) => address)).toEqual([replies.find(({ ok }) => ok).data.address]);
  expect(new Ledger(join(home, 'ledger.db'), contents.ledgerKey).frozen).toBeUndefined();
  expect(statSync(home).mode & 0o777).toBe(0o700);
});

test('a backup made while payments run comes back whole and frozen, and replaces nothing', async () => {
  const file = join(folder, 'wallet.backup');
  const pay = (id) =>
    wallet.write('send', { to: '@alice', amount: '1', token: 'USDC', request_id: id, memo: 'private-memo' });
  const first = await pay('before');
  const running = (async () => {
    for (let i = 0; i < 6; i++) expect((await pay(`during-${i}`)).data.status).toBe('confirmed');
  })();
  expect((await wallet.owner('backup', { file })).data.bytes).toBe(statSync(file).size);
  await running;
  await pay('after');
  expect((await wallet.call('policy_show')).data.frozen).toBeNull();
  expect(readFileSync(file, 'latin1')).not.toMatch(new RegExp(`private-memo|${wallet.alice}|${wallet.privateKey}`));
  expect((await wallet.owner('backup', { file })).reason).toBe('file-exists');
  expect((await wallet.owner('backup', { file: join(folder, 'no', 'such') })).message).toContain('ENOENT');

  const vault = readFileSync(wallet.files.vault, 'utf8');
  expect((await asOwner(wallet.home, 'restore', file)).reason).toBe('wallet-exists');
  expect((await asOwner(wallet.home, 'init')).reason).toBe('wallet-exists');
  expect(readFileSync(wallet.files.vault, 'utf8')).toBe(vault);

  await wallet.kill();
  const home = join(folder, 'restored');
  expect((await asOwner(home, 'restore', file)).data.accounts).toEqual([{ name: 'main', address: wallet.address }]);
  onTestFinished(() => asOwner(home, 'lock'));
  expect((await asOwner(home, 'unlock')).ok).toBe(true);
  const send = (id) =>
    runCli(
      [
        'send',
        '@alice',
        '1',
        '--token',
        'USDC',
        '--memo',
        'private-memo',
        '--broadcast',
        '--yes',
        '--request-id',
        id,
        '--json',
      ],
      { LEASH_HOME: home },
    );
  expect((await send('before')).json.data).toMatchObject({
    outcome: 'replayed_idempotent',
    tx_hash: first.data.tx_hash,
  });
  expect((await send('after')).json.reason).toBe('wallet-frozen');
  expect((await asOwner(home, 'audit', 'verify')).ok).toBe(true);
  expect((await asOwner(home, 'unfreeze')).data.missed[0].transactions).toBeGreaterThan(0);
  expect((await send('new')).json.data.status).toBe('confirmed');
  expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(9_000_000n);
});

test('a damaged backup restores nothing', async () => {
  const own = await startWallet(chain);
  onTestFinished(() => own.stop());
  const file = join(folder, 'damaged.backup');
  await own.owner('backup', { file });
  const whole = readFileSync(file);
  const home = join(folder, 'never');
  for (const damaged of [whole.subarray(0, -100), Buffer.from(whole).fill(0, 9000, 9016), whole.subarray(0, 50)]) {
    writeFileSync(file, damaged);
    expect((await asOwner(home, 'restore', file)).reason).toBe('bad-backup');
    expect(existsSync(home) ? readdirSync(home) : []).toEqual([]);
  }
});
