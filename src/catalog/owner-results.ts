import type { Address, Hex, Token } from '../money/token.ts';
import type { Payment } from './payment.ts';
import type { Budget, Contact, Frozen, PolicyView } from './results.ts';

/** What a new policy changes, a sentence each. `applied` is false in a review or a preview. */
export interface PolicyChange {
  applied: boolean;
  text: string;
  loosens: string[];
  tightens: string[];
}

export interface Check {
  name: string;
  status: 'ok' | 'warn' | 'fail';
  detail: string;
  fix?: string;
}

export interface AccountView extends Contact {
  source: 'phrase' | 'key';
  path?: string;
  default: boolean;
}

export interface ChainView {
  name: string;
  chain_id: number;
  coin: string;
  testnet: boolean;
  /** Hosts only: the rest of a URL may be a key. */
  endpoints: string[];
  /** False while it uses the preset's public endpoint. */
  configured: boolean;
  default: boolean;
}

export interface AuditEntry {
  seq: number;
  at: string;
  type: string;
  agent: string;
  account: string;
  chain: string;
  data: Record<string, unknown>;
  mac: string;
}

export interface Overview {
  /** Grows with every entry in the audit log. */
  revision: number;
  policy_state: PolicyView['state'];
  frozen: Frozen | null;
  default_chain: string;
  accounts: AccountView[];
  recipients: Contact[];
  unknown_recipients: PolicyView['unknown_recipients'];
  /** The wallet's and every agent's. */
  budgets: Budget[];
  waiting: Payment[];
  /** Settled spending by UTC day, over the last 30. */
  spending: { day: string; chain: string; asset: string; amount: string }[];
}

interface Pairing {
  name: string;
  token: string;
  /** True when this pairing makes writes without a token stop working. */
  first: boolean;
}

export interface OwnerResults {
  lock: { warnings: string[] };
  overview: Overview;
  doctor: { level: 1 | 2 | 3; checks: Check[] };
  record_decline: Record<string, never>;
  /** `missed` counts transactions on the chain that the ledger does not hold; null where the chain gave no answer. */
  unfreeze: {
    was: Frozen | null;
    missed: { chain: string; account: string; transactions: number | null }[];
    warnings: string[];
  };
  passphrase_check: Record<string, never>;
  passphrase_change: { warnings: string[] };
  backup: { file: string; bytes: number };
  /** `problems` says what stayed behind, and why. */
  sweep: { to: Address; payments: Payment[]; problems: string[] };
  config_show: { settings: Record<string, string | null> };
  config_set: OwnerResults['config_show'];
  config_unset: OwnerResults['config_show'];
  account_list: { accounts: AccountView[] };
  account_import: AccountView;
  account_derive: AccountView;
  account_export: AccountView & { phrase?: string; private_key: Hex };
  policy_review: PolicyChange;
  policy_apply: PolicyChange;
  policy_set: PolicyChange;
  book_add: PolicyChange;
  book_remove: PolicyChange;
  token_list: { tokens: Token[] };
  token_add: Token;
  token_remove: Token;
  chain_list: { chains: ChainView[] };
  chain_set: ChainView;
  agent_list: { agents: { name: string; builtin: boolean; revoked: boolean; paired_at: string }[] };
  agent_add: Pairing;
  agent_rotate: Pairing;
  agent_revoke: { name: string; ended_requests: number };
  requests_list: { requests: Payment[] };
  requests_ledger: { requests: Payment[]; next: number | null };
  requests_allow: Payment;
  requests_deny: Payment;
  x402_allow: PolicyChange & { origin: string; pay_to: Address; token: string; price: string; terms: string };
  audit_export: { entries: AuditEntry[]; next: number | null };
  audit_verify: { entries: number; requests: number };
  aave_protect: { armed: boolean; below?: string; target?: string; warnings: string[] };
}
