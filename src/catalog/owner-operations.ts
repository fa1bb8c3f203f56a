import type { Fields, InputOf } from './fields.ts';
import { account, chain, deliveryFields, operations } from './operations.ts';

/** An operation of the owner's. It is served only on the local socket, and no agent surface lists it. */
export interface OwnerOperation {
  description: string;
  /** `socket`: reaching the socket is enough, since it shows no secret and loosens nothing. So is a `preview`. */
  needs: 'passphrase' | 'socket';
  fields: Fields;
}

const argument = { type: 'text', required: true, positional: true } as const;
const name = { ...argument, description: 'A name: letters, digits, - and _.', max: 64 } as const;
const approval = { ...argument, description: 'The approval id.', max: 128 } as const;
const preview = { type: 'flag', description: 'Only show what would change.' } as const;
const secret = { type: 'text', secret: true, max: 8192 } as const;

export const configKeys = [
  'default-chain',
  'default-account',
  '0x-key',
  '0x-url',
  'etherscan-key',
  'etherscan-url',
  'blockscout-key',
  'blockscout-url',
  'webhook',
] as const;
const configKey = { ...argument, description: 'The setting.', choices: configKeys } as const;

const reads = <const F extends Fields>(description: string, fields: F) =>
  ({ description, needs: 'socket', fields }) as const;
const changes = <const F extends Fields>(description: string, fields: F) =>
  ({ description, needs: 'passphrase', fields }) as const;

export const ownerOperations = {
  lock: reads('Stop the keeper, so that nothing can be signed.', {}),
  overview: reads("Every agent's budgets, spending and waiting requests.", {}),
  doctor: reads('Check the set-up, and give the fix for each fault.', {}),
  record_decline: reads('Note in the audit log that a prompt was declined.', {
    what: { type: 'text', required: true, description: 'What was declined.', max: 500 },
  }),
  unfreeze: changes('Let payments flow again.', { preview }),
  passphrase_check: changes('Check the passphrase.', {}),
  passphrase_change: changes('Change the passphrase.', {
    new_passphrase: { ...secret, required: true, description: 'The new passphrase.' },
  }),
  backup: changes('Write vault, policy and ledger to one file.', {
    file: { ...argument, description: 'Where to write it, as an absolute path.' },
  }),
  sweep: changes('Send everything to one address, whatever the policy says.', {
    to: { ...argument, description: '0x… or @contact.', max: 128 },
    chain: { ...chain, description: 'Only this chain.' },
    account: { ...account, description: 'Only this account.' },
    preview,
    wait: { ...deliveryFields.wait, description: 'Seconds to await each receipt (90).' },
  }),
  config_show: reads('Show the settings; keys are hidden.', {}),
  config_set: changes('Change a setting.', {
    key: configKey,
    value: { ...secret, required: true, positional: true, description: 'Its value.' },
  }),
  config_unset: changes('Clear a setting.', { key: configKey }),
  account_list: reads('List the accounts.', {}),
  account_import: changes('Add an account from a phrase, a private key or a keystore.', {
    name,
    secret: { ...secret, required: true, description: "The phrase, the key or the keystore's JSON." },
    keystore_password: { ...secret, description: "The keystore's password." },
    index: { type: 'integer', description: 'Which address of the phrase (0).', max: 2 ** 31 - 1 },
  }),
  account_derive: changes("Add another address of an account's phrase.", {
    name,
    index: { type: 'integer', required: true, description: "N in m/44'/60'/0'/0/N.", max: 2 ** 31 - 1 },
    as: { type: 'text', required: true, description: "The new account's name.", max: 64 },
  }),
  account_export: changes("Show an account's phrase and private key.", { name }),
  policy_review: reads('Show what applying policy.yaml would loosen and tighten.', {}),
  policy_apply: changes('Enforce exactly the policy text that was reviewed.', {
    text: { type: 'text', required: true, description: 'The reviewed text.', max: 262_144 },
  }),
  policy_set: changes('Change one value of the policy, and apply it.', {
    key: { ...argument, description: 'A dotted path, such as chains.base.assets.USDC.perDay.' },
    value: { ...argument, description: 'Its value, in YAML.' },
    preview,
  }),
  book_add: changes('Allow payments to an address, under a name.', {
    name,
    address: { ...argument, description: '0x…', max: 128 },
    preview,
  }),
  book_remove: changes('Take a contact off the allowlist.', { name, preview }),
  token_list: reads('List the pinned tokens.', { chain }),
  token_add: changes('Pin a token by its address; decimals are read from the chain.', {
    symbol: { ...argument, description: 'The symbol to know it by.', max: 64 },
    address: { ...argument, description: "The token's contract.", max: 128 },
    chain,
  }),
  token_remove: changes('Unpin a token.', { symbol: { ...argument, description: 'Its symbol.', max: 64 }, chain }),
  chain_list: reads('List the chains; endpoints are shown by host only.', {}),
  chain_set: changes("Set a chain's endpoints, or add a chain.", {
    name,
    rpc: { type: 'list', secret: true, description: 'An endpoint; repeat it for fallbacks. - reads it from stdin.' },
    chain_id: { type: 'integer', description: 'For a chain without a preset.' },
    coin: { type: 'text', description: "The symbol of the chain's own coin (ETH).", max: 16 },
    testnet: { type: 'flag', description: 'Its money is worth nothing, so dollar limits leave it out.' },
    depth: { type: 'integer', description: 'Blocks until settled, in place of the safe block.', max: 100_000 },
    contract: { type: 'list', description: 'NAME=ADDRESS, such as aavePool=0x….' },
    feed: { type: 'list', description: 'SYMBOL=ADDRESS:HEARTBEAT_SECONDS, a dollar price feed.' },
  }),
  agent_list: reads('List the paired agents.', {}),
  agent_add: changes('Pair an agent, and show its token once.', {
    name,
    builtin: { type: 'flag', description: "Pair the wallet's own agent, replacing its earlier token." },
  }),
  agent_rotate: changes("Replace an agent's token; its request ids and spending stay.", { name }),
  agent_revoke: changes('Cut an agent off at once, and end its waiting requests.', { name }),
  requests_list: reads('List the requests that wait for you.', {}),
  requests_ledger: reads("Every agent's requests.", {
    ...operations.ledger.fields,
    agent: { type: 'text', description: 'Only this agent.', max: 64 },
  }),
  requests_allow: changes('Approve a waiting request; the keeper then sends it.', {
    id: approval,
    remember: { type: 'text', description: 'Add the payee to the book under this name.', max: 64 },
    wait: deliveryFields.wait,
  }),
  requests_deny: reads('Refuse a waiting request, for good.', {
    id: approval,
    unanswered: { type: 'flag', description: 'Nobody said no: the question could not be put, or was broken off.' },
  }),
  x402_allow: changes("Read a seller's terms and pin them in the policy.", {
    url: { ...argument, description: 'A paid resource of the seller.' },
    method: operations.x402.fields.method,
    chain,
    preview,
    terms: { type: 'text', description: 'The `terms` of the preview; anything else is refused.' },
  }),
  audit_export: changes('Read the audit log, oldest first.', {
    after: { type: 'integer', description: 'Start after this entry.' },
  }),
  audit_verify: reads('Check the whole audit log and every request against it.', {}),
  aave_protect: changes('Repay from the wallet whenever the health factor falls.', {
    below: { type: 'amount', description: 'Act below this health factor.' },
    target: { type: 'amount', description: 'Repay up to this one.' },
    off: { type: 'flag', description: 'End the order.' },
    chain,
    account,
  }),
} as const satisfies Record<string, OwnerOperation>;

export type OwnerOperationName = keyof typeof ownerOperations;
export type OwnerInput<N extends OwnerOperationName> = InputOf<(typeof ownerOperations)[N]['fields']>;
