import type { AccountView, ChainView, Check, OwnerResults, PolicyChange } from '../../catalog/owner-results.ts';
import type { Token } from '../../money/token.ts';
import { frozen } from './agent.ts';
import { ledger, payment, waitingRequest } from './payment.ts';
import { counted, done, facts, paint, table, warnings, when } from './style.ts';

/** The results that have no command, print themselves or are a payment. */
type Unseen = 'overview' | 'record_decline' | 'passphrase_check' | 'audit_export' | 'requests_allow' | 'requests_deny';
type Results = Omit<OwnerResults, Unseen | 'passphrase_change'> & { passphrase: OwnerResults['passphrase_change'] };
type Views = { [N in keyof Results]: (data: Results[N]) => string[] };

const marks = { ok: paint('green', '✓'), warn: paint('yellow', '!'), fail: paint('red', '✗') };

function checks(all: Check[]): string[] {
  const width = Math.max(...all.map(({ name }) => name.length));
  return all.flatMap(({ name, status, detail, fix }) => [
    `${marks[status]} ${name.padEnd(width)}  ${detail}`,
    ...(fix && status !== 'ok' ? [`  ${' '.repeat(width)}  ${paint('cyan', 'Fix:')} ${fix}`] : []),
  ]);
}

/** The changes were shown before the passphrase was asked for, so an applied one is a single line. */
function policyChange({ applied, loosens, tightens }: PolicyChange): string[] {
  if (applied) return [done('The policy is applied.')];
  if (loosens.length + tightens.length === 0) return ['No limit or rule changes.'];
  const list = (title: string, mark: string, lines: string[]): string[] =>
    lines.length > 0 ? [paint('bold', title), ...lines.map((line) => `  ${mark} ${line}`)] : [];
  return [...list('Loosens', paint('yellow', '+'), loosens), ...list('Tightens', paint('green', '-'), tightens)];
}

const accounts = (all: AccountView[]): string[] =>
  table(
    ['Account', 'Address', 'From', ''],
    all.map((one) => [one.name, one.address, one.path ?? `a private ${one.source}`, one.default ? 'default' : '']),
  );

const addedAccount = ({ name, address }: AccountView): string[] => [done(`Account ${name} is ${address}.`)];

const chains = (all: ChainView[]): string[] =>
  table(
    ['Chain', 'Id', 'Coin', 'Endpoints', ''],
    all.map((one) => [
      one.name,
      `${one.chain_id}`,
      one.coin,
      one.endpoints.join(', ') + (one.configured ? '' : paint('dim', ' (public)')),
      [one.default && 'default', one.testnet && 'test network'].filter(Boolean).join(', '),
    ]),
  );

const settings: Views['config_show'] = (data) =>
  table(
    ['Setting', 'Value'],
    Object.entries(data.settings).map(([key, value]) => [key, value ?? paint('dim', 'not set')]),
  );

const pairing: Views['agent_add'] = ({ name, token, first }) => [
  done(`Give ${name} this token, which is shown only once:`),
  '',
  `  LEASH_TOKEN=${token}`,
  ...(first ? ['', 'From now on, a write needs a token or your passphrase.'] : []),
];

const pinned = ({ symbol, address, decimals }: Token): string => `${symbol} (${address}, ${decimals} decimals)`;

export const ownerViews: Views = {
  lock: (data) => [done('Locked. Nothing can be signed until `leash unlock`.'), ...warnings(data.warnings)],
  doctor: (data) => checks(data.checks),
  unfreeze: ({ was, missed, warnings: notes }) => [
    was ? frozen(was) : 'The wallet is not frozen.',
    ...missed.flatMap(({ chain, account, transactions }) => {
      if (transactions === null)
        return [`${chain} gave no answer, so what the ledger missed of ${account} is unknown.`];
      return transactions > 0
        ? [`The ledger lacks ${counted(transactions, 'transaction')} of ${account} on ${chain}.`]
        : [];
    }),
    ...warnings(notes),
  ],
  passphrase: (data) => [done('The passphrase is changed.'), ...warnings(data.warnings)],
  backup: ({ file, bytes }) => [
    done(`Saved ${file} (${Math.ceil(bytes / 1024)} KB). It opens with today's passphrase.`),
  ],
  sweep: ({ to, payments, problems }) => [
    ...(payments.length + problems.length === 0
      ? [`There is nothing to send to ${to}.`]
      : payments.flatMap((one) => payment(one))),
    ...warnings(problems),
  ],
  config_show: settings,
  config_set: settings,
  config_unset: settings,
  account_list: (data) => accounts(data.accounts),
  account_import: addedAccount,
  account_derive: addedAccount,
  account_export: ({ name, address, path, phrase, private_key }) => [
    paint('yellow', 'Whoever sees this can take everything, whatever the policy says. Clear the screen afterwards.'),
    ...facts([
      ['Account', `${name} ${address}`],
      ...(phrase ? [['Phrase', phrase] as [string, string], ['Path', path ?? ''] as [string, string]] : []),
      ['Private key', private_key],
    ]),
  ],
  policy_review: policyChange,
  policy_apply: policyChange,
  policy_set: policyChange,
  book_add: policyChange,
  book_remove: policyChange,
  token_list: ({ tokens }) =>
    tokens.length === 0
      ? ['No tokens are pinned. Pin one with `leash token add SYMBOL ADDRESS`.']
      : table(
          ['Token', 'Address', 'Decimals'],
          tokens.map(({ symbol, address, decimals }) => [symbol, address, `${decimals}`]),
        ),
  token_add: (token) => [done(`Pinned ${pinned(token)}. It can leave only once the policy gives it limits.`)],
  token_remove: (token) => [done(`Unpinned ${pinned(token)}.`)],
  chain_list: (data) => chains(data.chains),
  chain_set: (chain) => chains([chain]),
  agent_list: ({ agents }) =>
    agents.length === 0
      ? ['No agent is paired. Pair one with `leash agent add NAME`.']
      : table(
          ['Agent', 'Paired', ''],
          agents.map((one) => [one.name, when(one.paired_at), one.revoked ? 'revoked' : one.builtin ? 'built in' : '']),
        ),
  agent_add: pairing,
  agent_rotate: pairing,
  agent_revoke: ({ name, ended_requests }) => [
    done(`${name} is cut off${ended_requests ? `, and ${counted(ended_requests, 'waiting request')} ended` : ''}.`),
  ],
  requests_list: ({ requests }) =>
    requests.length === 0
      ? ['Nothing waits for you.']
      : [
          ...requests.flatMap((one) => [...waitingRequest(one), '']),
          'Answer with `leash requests allow ID` or `leash requests deny ID`.',
        ],
  requests_ledger: ledger,
  x402_allow: (data) => [
    ...(data.applied ? [] : [`${data.origin} asks ${data.price} ${data.token}, paid to ${data.pay_to}.`]),
    ...policyChange(data),
  ],
  audit_verify: ({ entries, requests }) => [
    done(`The audit log is whole: ${counted(entries, 'entry', 'entries')}, ${counted(requests, 'request')}.`),
  ],
  aave_protect: ({ armed, below, target, warnings: notes }) => [
    done(armed ? `Below a health factor of ${below}, the keeper repays up to ${target}.` : 'Protection is off.'),
    ...warnings(notes),
  ],
};
