// Keeps a built keeper running, and kills it.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { passphrase } from '../support/wallet.ts';
import type { Random } from './random.ts';
import type { World } from './world.ts';

export type Supervisor = ReturnType<typeof supervise>;

export function supervise(world: World, keeperFile: string, endpoints: { onSend(): void }) {
  const { texts } = world.history;
  const faults = { clockAheadMs: 0, diskFailsUntilMs: 0, diskFailureShare: 0 };
  let child: ChildProcess;
  let exited: Promise<unknown>;
  let ready: Promise<unknown>;
  let stopping = false;
  /** Faults for the next keeper alone. */
  let doom = {};
  texts.output = '';

  function start(): void {
    const args = ['--require', join(import.meta.dirname, 'preload.cjs'), keeperFile, '--foreground'];
    const env = { FAULTS: JSON.stringify({ ...faults, ...doom }) };
    doom = {};
    child = spawn(process.execPath, args, { env, stdio: ['pipe', 'pipe', 'pipe', 'ipc'] });
    child.stdin?.on('error', () => {}).write(`${JSON.stringify({ home: world.wallet.home, passphrase })}\n`);
    let said = '';
    for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk) => (said += chunk));
    exited = once(child, 'close').then(([, signal]) => {
      texts.output += said;
      // A keeper that cannot write its ledger is right not to start.
      const refused = said.includes('ledger-unwritable');
      if (!signal && !refused && !said.includes('"ok":true')) throw new Error(`The keeper did not start: ${said}`);
      if (!signal) world.fault(refused ? 'start refused' : 'keeper stopped by itself');
      if (!stopping) start();
    });
    ready = Promise.race([once(child.stdout as NodeJS.ReadableStream, 'data'), exited]);
  }
  const tell = (changes: object) => child.send(changes, () => {});

  /** A keeper that does not reach the chosen point within a second is killed where it is. */
  async function kill(kind: string, arm: (strike: () => void) => unknown): Promise<void> {
    const [victim, gone] = [child, exited];
    let struck = kind;
    arm(() => victim.kill('SIGKILL'));
    const timer = setTimeout(() => {
      struck = 'kill at a random moment';
      victim.kill('SIGKILL');
    }, 1000);
    await gone;
    clearTimeout(timer);
    endpoints.onSend = () => {};
    if (victim.signalCode) world.fault(struck);
    else await kill(kind, (strike) => strike());
  }

  start();
  return {
    faults,
    set(changes: Partial<typeof faults>) {
      tell(Object.assign(faults, changes));
    },

    /** Kills the keeper, and then `more` of its successors while they start or recover. */
    async kill(random: Random, more: number): Promise<void> {
      const commit = (most: number) => ({ commitsToLive: random.int(1, most), diesAfterCommit: random.chance(0.5) });
      await ready;
      for (let left = more, doomed = false; left >= 0; left--) {
        const how = random.int(0, 2);
        const delayMs = random.int(0, 300);
        const atCommit = commit(8);
        const next = left > 0 && random.chance(0.5);
        if (next) doom = commit(5);
        if (left < more) await kill('kill during recovery', (strike) => doomed || sleep(delayMs).then(strike));
        else if (how === 0) await kill('kill at a random moment', (strike) => strike());
        else if (how === 1) await kill('kill as it sends', (strike) => (endpoints.onSend = strike));
        else await kill(`kill just ${atCommit.diesAfterCommit ? 'after' : 'before'} a commit`, () => tell(atCommit));
        doomed = next;
      }
    },

    async stop(): Promise<void> {
      stopping = true;
      child.kill('SIGKILL');
      await exited;
    },
  };
}
