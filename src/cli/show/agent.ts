import type { OperationName } from '../../catalog/operations.ts';
import type { Payment } from '../../catalog/payment.ts';
import type { Budget, Contact, Frozen, Holdings, Positions, Result } from '../../catalog/results.ts';
import { describeBudgetLeft, roughly, timeUntil } from '../../client/describe.ts';
import { ledger } from './payment.ts';
import { counted, facts, paint, table, when } from './style.ts';

type Read = { [N in OperationName]: Result<N> extends Payment ? never : N }[OperationName];

const unlessZero = (amount: string | null): string => (amount === '0' ? '' : (amount ?? ''));
const dollars = (usd: string | null): string => (usd === null ? 'no price' : `$${usd}`);

const strangers = {
  deny: 'Nobody else can be paid.',
  ask: 'Paying anyone else needs the owner’s approval.',
  allow: 'Anyone else can be paid too, within the limits.',
};

const policyStates = {
  none: 'There is no policy, so nothing can move. The owner writes one with `leash policy edit`.',
  'changed-not-applied': 'policy.yaml has changed, so nothing can move until the owner runs `leash policy apply`.',
};

export const frozen = ({ by, reason, at }: Frozen): string =>
  `${paint('red', 'Frozen')} by ${by} since ${when(at)}${reason ? `: ${reason}` : '.'}`;

function budgets(all: Budget[]): string[] {
  const left = (rest: string, limit: string): string => (limit === 'unlimited' ? limit : `${rest} of ${limit}`);
  const asks = ({ ask_above, ask_above_per_day }: Budget): string =>
    [ask_above, ask_above_per_day && `${ask_above_per_day} a day`].filter(Boolean).join(', ');
  return table(
    ['Chain', 'Asset', 'Agent', 'Per payment', 'Left today', 'Left in total', 'Held', 'Asks above', 'Frees up'],
    all.map((one) => [
      one.chain ?? 'all',
      one.asset === 'fees' ? `fees (${one.unit})` : one.asset,
      one.agent ?? '',
      one.per_payment,
      left(one.left_today, one.per_day),
      left(one.left_total, one.total),
      unlessZero(one.held),
      asks(one),
      one.frees_at ? `in ${timeUntil(one.frees_at)}` : '',
    ]),
  );
}

function positions({ positions: all, protect, ...account }: Positions): string[] {
  const nothing = 'Nothing is supplied to or borrowed from Aave.';
  if (all.length === 0 && !protect.armed) return [nothing];
  const order = protect.armed
    ? `repays below ${protect.below}, up to ${protect.target}; ${protect.funded ? 'funded' : paint('red', 'not funded')}${protect.note ? `. ${protect.note}` : ''}`
    : 'off';
  return [
    ...table(
      ['Token', 'Supplied', 'Borrowed', 'Collateral'],
      all.map((one) => [one.token, unlessZero(one.supplied), unlessZero(one.borrowed), one.collateral ? 'yes' : '']),
    ),
    all.length === 0 ? nothing : '',
    ...facts([
      ['Health factor', `${account.health_factor ?? 'no debt'}${account.e_mode ? ` (e-mode ${account.e_mode})` : ''}`],
      ['Collateral', dollars(account.collateral_usd)],
      ['Debt', dollars(account.debt_usd)],
      ['Aave would lend', `${dollars(account.can_borrow_usd)} more`],
      ['Protection', order],
    ]),
  ];
}

function holdings({ chain, testnet, error, assets, aave }: Holdings): string[] {
  const rows = assets.map((one) => [one.asset, one.balance, testnet ? '' : dollars(one.usd)]);
  return [
    '',
    paint('bold', chain) + (testnet ? ' (test network)' : ''),
    ...(rows.length > 0 ? table(['Asset', 'Balance', 'Worth'], rows) : []),
    ...(error ? [paint('red', `Could not be read: ${error}`)] : []),
    ...(aave && aave.positions.length > 0 ? ['', paint('bold', `Aave on ${chain}`), ...positions(aave)] : []),
  ];
}

const contacts = (title: string, all: Contact[], mark = ''): string[] =>
  table(
    [title, 'Address'],
    all.map(({ name, address }) => [mark + name, address]),
  );

export const agentViews: { [N in Read]: (data: Result<N>) => string[] } = {
  address: ({ address, account, network, chain_id, assets, note }) => [
    paint('bold', address),
    ...facts([
      ['Account', account],
      ['Network', `${network} (chain id ${chain_id})`],
      ['Assets', assets.join(', ')],
    ]),
    note,
  ],
  balance: ({ address, account, balances, gas_for_payments }) => [
    `${paint('bold', account)} ${address}`,
    ...table(
      ['Asset', 'Available', 'Held', 'Confirming', 'May still spend'],
      balances.map((one) => [
        one.asset,
        one.available,
        roughly(unlessZero(one.held)),
        unlessZero(one.confirming),
        one.budget_left ? describeBudgetLeft(one.budget_left) : paint('dim', 'not in the policy'),
      ]),
    ),
    gas_for_payments > 0
      ? `Gas for about ${gas_for_payments.toLocaleString('en')} payment${gas_for_payments === 1 ? '' : 's'}.`
      : paint('yellow', 'There is too little for the fee of one payment.'),
  ],
  portfolio: ({ address, account, chains, total_usd }) => [
    `${paint('bold', account)} ${address}`,
    ...chains.flatMap(holdings),
    '',
    `${paint('bold', 'Total')} ${total_usd === null ? 'unknown: a chain or a price is missing' : dollars(total_usd)}`,
  ],
  history: ({ transfers, note }) => [
    ...(transfers.length === 0 ? ['No transfers.'] : []),
    ...table(
      ['When', 'Amount', 'With', 'Beware', 'Tx'],
      transfers.map((one) => [
        one.time ? when(one.time) : `block ${one.block_number}`,
        `${one.direction === 'in' ? paint('green', `+${one.amount}`) : `-${one.amount}`} ${one.token}`,
        one.counterparty + (one.counterparty_name ? ` (${one.counterparty_name})` : ''),
        paint('yellow', one.flags.join(', ')),
        paint('dim', one.tx_hash),
      ]),
    ),
    paint('dim', note),
  ],
  ledger,
  policy_show: (policy) => [
    ...(policy.frozen ? [frozen(policy.frozen)] : []),
    ...(policy.state === 'applied' ? [] : [paint('yellow', policyStates[policy.state])]),
    ...(policy.budgets.length > 0 ? [...budgets(policy.budgets), ''] : []),
    ...policy.rules.map((rule) => `· ${rule}`),
  ],
  book_list: ({ recipients, accounts, unknown_recipients }) => [
    ...(recipients.length > 0
      ? contacts('Contact', recipients, '@')
      : ['No contacts. The owner adds one with `leash book add NAME ADDRESS`.']),
    '',
    ...contacts('Own account', accounts),
    '',
    strangers[unknown_recipients],
  ],
  approve_show: ({ token, allowances }) =>
    allowances.length === 0
      ? [`No known spender may take ${token}.`]
      : table(
          ['Spender', 'Name', 'May take'],
          allowances.map((one) => [
            one.spender,
            one.name ?? '',
            `${one.unlimited ? paint('red', 'unlimited') : one.amount} ${token}`,
          ]),
        ),
  aave_positions: positions,
  aave_rates: ({ rates }) => [
    ...table(
      ['Token', 'Supply', 'Borrow'],
      rates.map((one) => [one.token, `${one.supply_apy}%`, one.can_borrow ? `${one.borrow_apy}%` : 'not lent']),
    ),
    paint('dim', `${counted(rates.length, 'reserve')}; rates are yearly, compounded.`),
  ],
  freeze: (data) => [frozen(data.frozen), 'Nothing new is signed until the owner runs `leash unfreeze`.'],
};
