import type { StoredChain } from '../chain/stored.ts';
import type { Address, Hex } from '../money/token.ts';

export interface StoredAccount {
  name: string;
  address: Address;
  privateKey: Hex;
  /** Present when the key is address `index` of a BIP-39 phrase. */
  derived?: { phrase: string; index: number };
}

export interface StoredAgent {
  name: string;
  /** SHA-256 of its token, in hex. A revoked agent keeps its name, with no hash. */
  tokenHash: string | null;
  builtin: boolean;
  pairedAtMs: number;
}

/** The owner's standing order to repay a loan. Health factors are decimals. */
export interface ProtectOrder {
  chain: string;
  account: string;
  below: string;
  target: string;
}

/** The keys, and every setting that decides where money goes. */
export interface VaultContents {
  accounts: StoredAccount[];
  /** Keys the ledger's hashes; hex. It outlives a change of passphrase. */
  ledgerKey: string;
  /** The text of the applied policy. */
  policy: string | null;
  /** By name. For a preset, only what the owner changed, so that a newer preset still reaches them. */
  chains: Record<string, StoredChain>;
  agents: StoredAgent[];
  protect: ProtectOrder[];
  /** Each account's nonce on each chain when it was first used, by `chainId address`. */
  startingNonces?: Record<string, number>;
  /** By the keys of `leash config`. */
  config: { 'default-chain': string; 'default-account': string } & Partial<Record<string, string>>;
}
