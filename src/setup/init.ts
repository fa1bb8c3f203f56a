import { randomBytes } from 'node:crypto';
import { chainsOf } from '../chain/stored.ts';
import { createLedger } from '../ledger/ledger.ts';
import { invalid } from '../money/errors.ts';
import { didYouMean, quoted } from '../money/text.ts';
import type { Address } from '../money/token.ts';
import type { VaultContents } from '../vault/contents.ts';
import { keyFromPhrase, newPhrase, parsePhrase } from '../vault/keys.ts';
import { checkNewPassphrase, createVault, type Kdf } from '../vault/vault.ts';
import { prepareHome, setLedgerAside } from './home.ts';

export interface NewWallet {
  home: string;
  passphrase: string;
  /** A phrase to import; otherwise a new one is made. */
  phrase?: string;
  /** The default chain. */
  chain?: string;
  chains?: VaultContents['chains'];
  kdf?: Kdf;
}

const firstAccount = 'main';

/** A new wallet's default chain, which can be checked before anyone is asked for a secret. */
export function firstChain(name = 'base', chains: VaultContents['chains'] = {}): string {
  const chain = name.trim().toLowerCase();
  const known = Object.keys(chainsOf(chains));
  if (!known.includes(chain)) {
    const advice = `Choose from ${known.join(', ')}; add others afterwards with \`leash chain set\`.`;
    throw invalid('unknown-chain', `There is no chain ${quoted(chain)}.${didYouMean(chain, known)} ${advice}`);
  }
  return chain;
}

/** Makes a vault and its ledger, without the network. It never replaces a wallet. */
export async function initWallet(
  wallet: NewWallet,
): Promise<{ address: Address; account: string; chain: string; phrase: string }> {
  const { passphrase, chains = {} } = wallet;
  const chain = firstChain(wallet.chain, chains);
  checkNewPassphrase(passphrase);
  const phrase = wallet.phrase === undefined ? newPhrase() : parsePhrase(wallet.phrase);
  const files = prepareHome(wallet.home);
  const key = keyFromPhrase(phrase);
  const contents: VaultContents = {
    accounts: [{ name: firstAccount, ...key }],
    ledgerKey: randomBytes(32).toString('hex'),
    policy: null,
    chains,
    agents: [],
    protect: [],
    config: { 'default-chain': chain, 'default-account': firstAccount },
  };
  createVault(files.vault, passphrase, contents, wallet.kdf);
  setLedgerAside(files);
  createLedger(files.ledger, contents.ledgerKey);
  return { address: key.address, account: firstAccount, chain, phrase };
}
