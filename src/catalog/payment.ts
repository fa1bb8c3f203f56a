import type { ErrorCode } from '../money/errors.ts';
import type { Address, Hex } from '../money/token.ts';
import type { Status } from './operations.ts';

// In every result, amounts are decimal strings in whole tokens, `…_wei` is the same in minor units,
// dollars are strings with two decimals and times are ISO 8601.

export interface TransactionView {
  /** `transfer`, `approve`, `reset-allowance`, `swap`, … */
  step: string;
  status: 'pending' | 'confirmed' | 'reverted' | 'cancelled' | 'failed';
  tx_hash?: Hex;
  nonce?: number;
  gas?: number;
  fee?: string;
  block_number?: number;
}

/** What is left of a limit; `unlimited` where it is lifted. */
export interface BudgetLeft {
  asset: string;
  per_payment: string;
  today: string;
  total: string;
}

/** A seller's reply. Its text is a stranger's. */
export interface SellerReply {
  untrusted: true;
  status: number;
  content_type: string;
  /** Where a redirect points. It is never followed. */
  location?: string;
  encoding: 'utf8' | 'base64';
  body: string;
  truncated: boolean;
}

/** The part of a payment that its protocol describes. */
export interface Details {
  to?: Address;
  /** The contact or account that `to` is. */
  to_name?: string;
  token?: string;
  amount?: string;
  amount_wei?: string;
  memo?: string;
  /** From the receipt: what left the wallet and what arrived (for a swap, of `buy_token`). */
  debited?: string;
  debited_wei?: string;
  received?: string;
  received_wei?: string;
  spender?: Address;
  via?: 'uniswap-v3' | '0x';
  route?: string;
  buy_token?: string;
  expected_out?: string;
  expected_out_wei?: string;
  min_out?: string;
  min_out_wei?: string;
  slippage_bps?: number;
  price_impact_bps?: number;
  /** The minimum's loss against the reference price; null where there is no such price. */
  loss_bps?: number | null;
  /** Null means no debt. */
  health_factor?: string | null;
  health_factor_after?: string | null;
  /** Without its query. */
  url?: string;
  response?: SellerReply;
}

/** A write's preview or its present state. The transaction fields are those of its latest transaction. */
export interface Payment extends Details {
  phase: 'preview' | 'broadcast';
  /** `native_transfer`, `erc20_transfer`, `approve`, `swap`, `aave_supply`, `x402`, … */
  kind: string;
  /** The keeper's own sentence for it, with whole addresses. */
  description: string;
  status?: Status;
  outcome?: 'broadcast' | 'replayed_idempotent';
  request_id?: string;
  agent: string;
  account: string;
  chain: string;
  from?: Address;
  amount_usd?: string;
  /** Expected until there is a receipt, then paid; over all its transactions. */
  fee?: string;
  fee_wei?: string;
  fee_max?: string;
  fee_token?: string;
  fee_usd?: string;
  nonce?: number;
  gas?: number;
  tx_hash?: Hex;
  block_number?: number;
  explorer_url?: string;
  /** True once nothing about it can change. */
  settled?: boolean;
  transactions?: TransactionView[];
  warnings: string[];
  /** In a preview: the steps it would take, the budget afterwards, and whether the owner would be asked. */
  steps?: string[];
  budget_left?: BudgetLeft;
  needs_approval?: boolean;
  /** While it waits for the owner. */
  approval_id?: string;
  approval_reasons?: string[];
  expires_at?: string;
  owner_command?: string;
  /** Medians from this wallet's ledger; null until there is one to measure. */
  typical_approval_seconds?: number | null;
  typical_automatic_seconds?: number | null;
  /** Why it was refused or failed. */
  error?: ErrorCode;
  reason?: string;
  message?: string;
  /** How often the same refusal came in a row. */
  count?: number;
  /** Made by the owner outside the policy, or by `aave protect`. */
  authority?: 'owner' | 'protect';
  created_at?: string;
}
