// Each folder of released/ is a wallet as that release wrote it, on a local chain and with a throw-away key.
// They are never regenerated: a change that cannot open one needs a migration. None has an endpoint.
import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadConversation } from '../src/chat/conversation.ts';
import { passphrase, runCli } from './support/wallet.ts';

const released = join(import.meta.dirname, 'released');

function newHome() {
  const folder = mkdtempSync(join(tmpdir(), 'leash-released-'));
  const home = join(folder, 'home');
  writeFileSync(join(folder, 'passphrase'), passphrase);
  const run = async (...args: string[]) => (await runCli([...args, '--json'], { LEASH_HOME: home, HOME: folder })).json;
  onTestFinished(() => run('lock').then(() => rmSync(folder, { recursive: true })));
  return { home, run, asOwner: (...args: string[]) => run(...args, '--passphrase-file', join(folder, 'passphrase')) };
}

async function expectWhole({ run, asOwner }: ReturnType<typeof newHome>) {
  expect((await asOwner('unlock')).ok).toBe(true);
  expect((await run('audit', 'verify')).data.requests).toBe(6);
  const { requests } = (await run('ledger')).data;
  expect(requests.map(({ request_id, status }) => `${request_id} ${status}`)).toEqual([
    'in-flight pending',
    'swapped confirmed',
    'denied denied',
    'too-much refused',
    'paid confirmed',
  ]);
  const replay = await run(...'send @alice 5 --token USDC --broadcast --yes --request-id paid'.split(' '));
  expect(replay.data).toMatchObject({ outcome: 'replayed_idempotent', tx_hash: requests.at(-1).tx_hash });
  const { state, budgets, frozen } = (await run('policy', 'show')).data;
  expect(state).toBe('applied');
  expect(budgets.find(({ asset }) => asset === 'USDC')).toMatchObject({
    spent_total: '10',
    held: '7',
    left_total: '83',
  });
  return frozen;
}

describe.each(readdirSync(released))('a wallet from %s', (version) => {
  test('opens whole', async () => {
    const wallet = newHome();
    cpSync(join(released, version, 'home'), wallet.home, { recursive: true });
    expect(await expectWhole(wallet)).toBeNull();
    const { transcript } = loadConversation(join(wallet.home, 'chat/conversation.json'));
    expect(transcript.at(-1)).toMatchObject({ text: 'Paid Alice 2 USDC.' });
  });

  test('comes back from its backup', async () => {
    const wallet = newHome();
    expect((await wallet.asOwner('restore', join(released, version, 'backup'))).ok).toBe(true);
    expect(await expectWhole(wallet)).not.toBeNull();
  });
});
