// The owner's commands that run without a keeper.
export { newPhrase, parsePhrase } from '../vault/keys.ts';
export { checkNewPassphrase, minPassphraseLength, walletExists } from '../vault/vault.ts';
export { firstChain, initWallet, type NewWallet } from './init.ts';
export { startKeeper } from './keeper.ts';
export { type CheckedPolicy, checkPolicy, initPolicy } from './policy-file.ts';
export { type Restored, restoreWallet } from './restore.ts';
