import type { Fields } from '../../catalog/fields.ts';
import { chain } from '../../catalog/operations.ts';
import { type OwnerOperationName, ownerOperations } from '../../catalog/owner-operations.ts';
import type { Command } from '../command.ts';

const run: Command['run'] = async (context) => (await import('../owner/owner.entry.ts')).runOwner(context);

const own = (words: string, summary: string, fields: Fields, ...examples: string[]): Command => ({
  words,
  group: 'owner',
  summary,
  fields,
  examples: examples.length > 0 ? examples.map((rest) => `${words} ${rest}`.trim()) : [words],
  run,
});

/** A command for an operation of the keeper's. `changes` adds or replaces fields; null leaves one to the flow. */
function served(name: OwnerOperationName, examples: string[] = [], changes: Record<string, unknown> = {}): Command {
  const { description, fields } = ownerOperations[name];
  const kept = Object.entries({ ...fields, ...changes }).filter(([, field]) => field !== null);
  return own(name.replace('_', ' '), description, Object.fromEntries(kept) as Fields, ...examples);
}

const file = { type: 'text', positional: true, required: true } as const;
const alice = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8';

export const ownerCommands: Command[] = [
  own(
    'init',
    'Make a wallet, with a new recovery phrase or your own.',
    {
      import: { type: 'flag', description: 'Use your own phrase, from a prompt or stdin.' },
      chain: { type: 'text', description: 'The default chain.', max: 64 },
    },
    '--chain base-sepolia',
    '--import --passphrase-file pass.txt < phrase.txt',
  ),
  own(
    'unlock',
    'Start the keeper, which holds the keys and enforces the policy.',
    {
      foreground: { type: 'flag', description: 'Stay attached, as a service does.' },
      listen: { type: 'text', description: 'Also serve agents on HOST:PORT, or on a loopback PORT.' },
      tls_cert: { type: 'text', description: 'A certificate file; needed off loopback.' },
      tls_key: { type: 'text', description: "That certificate's key file." },
    },
    '',
    '--listen 0.0.0.0:4748 --tls-cert cert.pem --tls-key key.pem',
  ),
  served('lock'),
  served('unfreeze', ['', '--preview']),
  served('doctor'),
  own('passphrase', ownerOperations.passphrase_change.description, {
    new_passphrase_file: { type: 'text', description: 'Read the new one from this file; - is stdin.' },
  }),
  served('backup', ['wallet.backup'], { file: { ...file, description: 'Where to write it.' } }),
  own(
    'restore',
    'Bring a wallet back from a backup.',
    { file: { ...file, description: 'The backup.' } },
    'wallet.backup',
  ),
  served('sweep', ['@alice --preview', `${alice} --chain base`]),
  served('config_show'),
  served('config_set', ['default-chain base', '0x-key', 'webhook - < url.txt'], {
    value: {
      ...ownerOperations.config_set.fields.value,
      required: false,
      description: 'Asked for if left out; - is stdin.',
    },
  }),
  served('config_unset', ['webhook']),
  served('account_list'),
  own('account create', 'Add an account with a new phrase.', ownerOperations.account_export.fields, 'savings'),
  served('account_import', ['old', 'old --keystore deployer.json'], {
    secret: null,
    keystore_password: null,
    keystore: { type: 'text', description: 'A geth or Foundry keystore; otherwise a phrase or key is asked for.' },
  }),
  served('account_derive', ['main --index 1 --as second']),
  served('account_export', ['main']),
  own('policy init', 'Write a policy.yaml with very low limits and no recipients.', { chain }),
  own('policy edit', 'Open policy.yaml in your editor, then check and apply it.', {}),
  own(
    'policy check',
    'Check a policy file; needs no passphrase or keeper.',
    { file: { ...file, required: false, description: "Default: the wallet's policy.yaml." } },
    '',
    'draft.yaml',
  ),
  own(
    'policy apply',
    'Show what policy.yaml loosens and tightens, then enforce it.',
    { preview: ownerOperations.policy_set.fields.preview },
    '',
    '--preview',
  ),
  served('policy_set', ['chains.base.assets.USDC.perDay 50']),
  served('book_add', [`alice ${alice}`]),
  served('book_remove', ['alice']),
  served('token_list'),
  served('token_add', ['DAI 0x6B175474E89094C44Da98b954EedeAC495271d0F --chain ethereum']),
  served('token_remove', ['DAI --chain ethereum']),
  served('chain_list'),
  served('chain_set', ['base --rpc -', 'devnet --chain-id 1337 --rpc http://127.0.0.1:8545 --testnet']),
  served('agent_list'),
  served('agent_add', ['researcher'], { builtin: null }),
  served('agent_rotate', ['researcher']),
  served('agent_revoke', ['researcher']),
  served('requests_list'),
  served('requests_allow', ['inv-17', 'inv-17 --remember carol'], {
    id: { ...ownerOperations.requests_allow.fields.id, description: 'The approval id, or the request id.' },
  }),
  served('requests_deny', ['inv-17'], {
    id: { ...ownerOperations.requests_deny.fields.id, description: 'The approval id, or the request id.' },
    unanswered: null,
  }),
  served('x402_allow', ['https://api.example.com/weather'], { terms: null }),
  served('audit_export', ['> audit.jsonl', '--format csv > audit.csv'], {
    format: { type: 'text', description: 'Default jsonl.', choices: ['jsonl', 'csv'] },
  }),
  served('audit_verify'),
  served('aave_protect', ['--below 1.5 --target 2', '--off']),
];
