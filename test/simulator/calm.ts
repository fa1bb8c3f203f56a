// After the faults: the wallet gets time to finish by itself, and then the owner reads its books.
import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Intent, Json } from './check/history.ts';
import type { Network } from './network.ts';
import { answerRequests } from './owner.ts';
import { type Random, randomFor } from './random.ts';
import { answered, succeeded, type World } from './world.ts';

const patienceMs = 30_000;

async function readAll(world: World, operation: string, list: string, cursor: string, input = {}): Promise<Json[]> {
  const rows: Json[] = [];
  for (let next: number | null | undefined; next !== null; ) {
    const { data } = await world.insist(succeeded, 'owner', operation, { ...input, [cursor]: next });
    rows.push(...data[list]);
    next = data.next;
  }
  return rows;
}

async function untilSettled(world: World, deadlineMs: number): Promise<Json[]> {
  for (; ; await sleep(700)) {
    await answerRequests(world, () => 'requests_deny');
    const requests = await readAll(world, 'requests_ledger', 'requests', 'before', { limit: 200 });
    if (requests.every(({ settled }) => settled) || performance.now() > deadlineMs) return requests;
  }
}

export async function finish(world: World, network: Network, newIntent: (r: Random, given: Partial<Intent>) => Intent) {
  const { history, insist, wallet } = world;
  const random = randomFor(world.seed, 'calm');
  const deadlineMs = performance.now() + patienceMs;
  // Authorisations that were never used run out.
  network.state.aheadSeconds += 3600;
  await untilSettled(world, deadlineMs);

  // A gap in the nonces would show now. The first broadcast is lost, and only the keeper can repeat it.
  const payee = world.contacts.alice;
  for (const [account, to] of Object.entries(history.accounts)) {
    network.outside.push({ to, value: `0x${(10n ** 18n).toString(16)}` });
    await network.mine();
    const intent = newIntent(random, { agent: 'local', operation: 'send', account, bypass: true, asset: 'ETH', payee });
    const input = { ...intent.input, broadcast: true };
    const extras = { intent, policy_bypass: true };
    network.pool.deaf = true;
    await insist(answered, 'owner', 'send', { ...input, wait: 0 }, extras);
    network.pool.deaf = false;
    history.end.lastPayments.push(await insist(answered, 'owner', 'send', input, extras));
  }

  history.end.requests = await untilSettled(world, Math.max(deadlineMs, performance.now() + 5000));
  history.end.overview = (await insist(succeeded, 'owner', 'overview')).data;
  history.end.verified = await insist(answered, 'owner', 'audit_verify');
  history.end.audit = await readAll(world, 'audit_export', 'entries', 'after');
  const { log, ledger } = wallet.files;
  for (const file of [log, ledger, `${ledger}-wal`].filter(existsSync))
    history.texts[basename(file)] = readFileSync(file, 'latin1');
}
