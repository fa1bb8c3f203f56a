import type { PolicyView } from '../catalog/results.ts';
import type { ChainConfig } from '../chain/config.ts';
import { chainsOf } from '../chain/stored.ts';
import { invalid, isLeashError } from '../money/errors.ts';
import { didYouMean, lookUp, quoted } from '../money/text.ts';
import { readPolicyFile } from '../policy/file.ts';
import { parsePolicy, samePolicy } from '../policy/parse.ts';
import type { Policy } from '../policy/policy.ts';
import type { StoredAccount, VaultContents } from '../vault/contents.ts';

/** The vault's contents, parsed once. */
export interface Settings {
  stored: VaultContents;
  /** Absent when none was applied, or the applied one cannot be read. Then nothing moves. */
  policy?: Policy;
  chains: Record<string, ChainConfig>;
}

function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (thrown) {
    if (isLeashError(thrown)) return undefined;
    throw thrown;
  }
}

let current: Settings | undefined;

export function settingsOf(stored: VaultContents): Settings {
  if (current?.stored !== stored) {
    const text = stored.policy;
    const policy = text === current?.stored.policy ? current.policy : unlessUnreadable(() => parsePolicy(text ?? ''));
    current = { stored, policy: text === null ? undefined : policy, chains: chainsOf(stored.chains) };
  }
  return current;
}

export function chainNamed({ stored, chains }: Settings, name = stored.config['default-chain']): ChainConfig {
  const chain = lookUp(chains, name.trim().toLowerCase());
  if (chain) return chain;
  const names = Object.keys(chains);
  throw invalid(
    'unknown-chain',
    `There is no chain ${quoted(name)}.${didYouMean(name, names)} There are: ${names.join(', ')}.`,
  );
}

export function chainWithId({ chains }: Settings, id: number): ChainConfig {
  const chain = Object.values(chains).find((known) => known.id === id);
  if (!chain)
    throw invalid(
      'unknown-chain',
      `No chain has the id ${id} any more. The owner can add it with \`leash chain set\`.`,
    );
  return chain;
}

export function accountNamed({ stored }: Settings, name = stored.config['default-account']): StoredAccount {
  const account = stored.accounts.find((known) => known.name.toLowerCase() === name.trim().toLowerCase());
  if (account) return account;
  const names = stored.accounts.map((known) => known.name);
  throw invalid(
    'unknown-account',
    `There is no account ${quoted(name)}.${didYouMean(name, names)} There are: ${names.join(', ')}.`,
  );
}

/**
 * The default chain, those in the policy, those that the owner set up and those that the wallet has sent on, where
 * money can remain after the policy has dropped them. No other preset is contacted unasked.
 */
export function chainsInUse({ stored, policy, chains }: Settings): ChainConfig[] {
  const sentOn = Object.keys(stored.startingNonces ?? {}).map((lane) => Number.parseInt(lane, 10));
  const names = new Set([
    stored.config['default-chain'],
    ...Object.keys(policy?.chains ?? {}),
    ...Object.keys(stored.chains),
    ...Object.values(chains).flatMap(({ id, name }) => (sentOn.includes(id) ? name : [])),
  ]);
  return [...names].flatMap((name) => lookUp(chains, name) ?? []);
}

let compared: { text: string; policy: Policy; same: boolean } | undefined;

/** Whether the owner's working copy means what the applied policy means. The file is read every time. */
export function policyState({ policy }: Settings, path: string): PolicyView['state'] {
  if (!policy) return 'none';
  const text = unlessUnreadable(() => readPolicyFile(path));
  if (text === undefined) return 'changed-not-applied';
  if (compared?.text !== text || compared.policy !== policy) {
    compared = { text, policy, same: unlessUnreadable(() => samePolicy(parsePolicy(text), policy)) ?? false };
  }
  return compared.same ? 'applied' : 'changed-not-applied';
}
