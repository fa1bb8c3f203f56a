import type { Address, Hex } from '../money/token.ts';
import type { OperationName } from './operations.ts';
import type { BudgetLeft, Payment } from './payment.ts';

export interface AssetBalance {
  asset: string;
  /** On the chain now: `available` plus `held`. */
  balance: string;
  balance_wei: string;
  available: string;
  available_wei: string;
  /** Promised to requests that have not landed. */
  held: string;
  held_wei: string;
  /** The part of `balance` that arrived after the last safe block; null where the node cannot say. */
  confirming: string | null;
  confirming_wei: string | null;
  /** Null when the policy does not let it leave. */
  budget_left: BudgetLeft | null;
}

export interface Positions {
  /** Null means no debt. */
  health_factor: string | null;
  collateral_usd: string;
  debt_usd: string;
  can_borrow_usd: string;
  e_mode: number;
  positions: {
    token: string;
    supplied: string;
    supplied_wei: string;
    borrowed: string;
    borrowed_wei: string;
    collateral: boolean;
  }[];
  protect: { armed: false } | { armed: true; below: string; target: string; funded: boolean; note?: string };
}

/** One chain of a portfolio. A chain that could not be read has `error` and no assets. */
export interface Holdings {
  chain: string;
  testnet: boolean;
  error?: string;
  assets: { asset: string; balance: string; balance_wei: string; usd: string | null }[];
  aave?: Positions;
}

export interface Transfer {
  direction: 'in' | 'out';
  counterparty: Address;
  counterparty_name?: string;
  token: string;
  amount: string;
  amount_wei: string;
  tx_hash: Hex;
  block_number: number;
  time?: string;
  flags: ('dust' | 'look-alike')[];
}

/** One set of limits and its use. `asset` is a symbol, `fees` or `usd`; a lifted limit is `unlimited`. */
export interface Budget {
  /** Absent for dollars, which span chains. */
  chain?: string;
  asset: string;
  /** What the figures are in. */
  unit: string;
  /** Set when these are one agent's own limits, inside the wallet's. */
  agent?: string;
  per_payment: string;
  per_day: string;
  total: string;
  ask_above?: string;
  ask_above_per_day?: string;
  spent_today: string;
  spent_total: string;
  held: string;
  left_today: string;
  left_total: string;
  /** When the oldest of today's spending stops counting. */
  frees_at?: string;
}

export interface Frozen {
  /** `tamper` when the keeper froze itself. */
  cause: 'request' | 'tamper';
  by: string;
  reason: string;
  at: string;
}

export interface PolicyView {
  /** Nothing moves unless this is `applied`. */
  state: 'applied' | 'none' | 'changed-not-applied';
  frozen: Frozen | null;
  agent: string;
  operations: OperationName[];
  unknown_recipients: 'deny' | 'ask' | 'allow';
  budgets: Budget[];
  /** The other rules in force, a sentence each. */
  rules: string[];
}

export interface Contact {
  name: string;
  address: Address;
}

interface ReadResults {
  address: { address: Address; account: string; network: string; chain_id: number; assets: string[]; note: string };
  balance: { address: Address; account: string; balances: AssetBalance[]; gas_for_payments: number };
  /** `total_usd` leaves out test networks, and is null when a chain or a price is missing. */
  portfolio: { address: Address; account: string; chains: Holdings[]; total_usd: string | null };
  history: {
    address: Address;
    source: 'etherscan' | 'blockscout' | 'logs';
    from_block: number;
    to_block: number;
    /** What this covers and what it leaves out. */
    note: string;
    transfers: Transfer[];
  };
  ledger: { requests: Payment[]; next: number | null };
  policy_show: PolicyView;
  book_list: { recipients: Contact[]; accounts: Contact[]; unknown_recipients: PolicyView['unknown_recipients'] };
  approve_show: {
    token: string;
    allowances: { spender: Address; name?: string; amount: string; amount_wei: string; unlimited: boolean }[];
  };
  aave_positions: Positions;
  /** Yearly percentages, compounded: `3.25`. */
  aave_rates: { rates: { token: string; supply_apy: string; borrow_apy: string; can_borrow: boolean }[] };
  freeze: { frozen: Frozen };
}

/** Writes, `payment status` and `payment wait` all answer with a payment. */
export type Result<N extends OperationName> = N extends keyof ReadResults ? ReadResults[N] : Payment;

/** What a keeper tells a client about itself. It costs no RPC call. */
export interface Hello {
  version: string;
  agent: string;
  /** The operations to offer this agent as tools. */
  operations: OperationName[];
  default_chain: string;
  frozen: Frozen | null;
}
