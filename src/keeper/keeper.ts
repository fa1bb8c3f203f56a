import { EventEmitter } from 'node:events';
import type { HomeFiles, KeeperStart } from '../catalog/wire.ts';
import type { ChainConfig } from '../chain/config.ts';
import { Rpc } from '../chain/rpc.ts';
import type { Batch } from '../ledger/batch.ts';
import { Ledger } from '../ledger/ledger.ts';
import type { Vault } from '../vault/vault.ts';
import { type Settings, settingsOf } from './settings.ts';

/** Who is calling. */
export interface Caller {
  agent: string;
  /** They gave the passphrase. */
  owner: boolean;
  /** The owner asked to leave the policy's rules out. */
  bypass: boolean;
}

/** The unlocked wallet. A process has one, so modules keep what is theirs alone in their own variables. */
export class Keeper extends EventEmitter<{ commit: [Batch]; stop: [] }> {
  readonly ledger: Ledger;
  /** Counts commits: while it stands still, a check that was made still holds. */
  commits = 0;
  readonly #rpcs = new Map<number, { urls: string; rpc: Rpc }>();
  readonly #waiters = new Set<() => void>();

  constructor(
    readonly files: HomeFiles,
    readonly vault: Vault,
    readonly start: Omit<KeeperStart, 'passphrase'>,
  ) {
    super();
    this.ledger = new Ledger(files.ledger, vault.contents.ledgerKey);
    this.ledger.onCommit = (batch) => {
      this.commits++;
      this.wake();
      // Later, so that a listener may commit, and the writer has finished its own step first.
      setImmediate(() => this.emit('commit', batch));
    };
  }

  get settings(): Settings {
    return settingsOf(this.vault.contents);
  }

  /** A chain's warm connections, kept until its endpoints change. */
  rpc(chain: ChainConfig): Rpc {
    const urls = chain.rpc.join(' ');
    const known = this.#rpcs.get(chain.id);
    if (known?.urls === urls) return known.rpc;
    const rpc = new Rpc(chain);
    this.#rpcs.set(chain.id, { urls, rpc });
    return rpc;
  }

  /** Resolves at the next commit or `wake`, or at the deadline (on the `performance.now()` clock). */
  changed(deadlineMs: number): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        clearTimeout(timer);
        this.#waiters.delete(done);
        resolve();
      };
      const timer = setTimeout(done, deadlineMs - performance.now());
      this.#waiters.add(done);
    });
  }

  wake(): void {
    for (const done of this.#waiters) done();
  }
}

/** Waits are timed on a clock that nobody can set. */
export const inMs = (delayMs: number): number => performance.now() + delayMs;
export const isPast = (deadlineMs: number): boolean => performance.now() >= deadlineMs;
