import type { Details, SellerReply } from '../catalog/payment.ts';
import type { ChainConfig } from '../chain/config.ts';
import type { Block, Log } from '../chain/reads.ts';
import type { Rpc } from '../chain/rpc.ts';
import type { CallResult, EvmCall } from '../chain/simulate.ts';
import type { Failure } from '../money/errors.ts';
import type { Facts } from '../money/facts.ts';
import type { Address, Hex, Quantity, Token } from '../money/token.ts';

/** One transaction, and all that it may do to the wallet. A simulation that shows more refuses it. */
export interface Call extends EvmCall {
  /** Names the step. A request never signs two steps of one name. */
  label: string;
  /** The most that leaves, the coin included. It is held against the balance. */
  outflows?: Quantity[];
  /** The least that arrives. */
  inflows?: Quantity[];
  /** The allowance that it sets, or draws on (some tokens log that too). */
  allowance?: { token: Address; spender: Address };
  /** Tokens that only record a position, which it may burn: Aave's deposit and debt tokens. */
  burns?: Address[];
  /** An ERC-20 call, which fails if it returns `false`. */
  returnsSuccess?: boolean;
  /** Someone else made the calldata, so it is signed only after a traced simulation. */
  foreign?: boolean;
  /** For a later step, on a node that can simulate only the first. */
  gasGuess?: bigint;
  /** Gas that it may need on top of the usual margin, once time has passed. */
  spareGas?: bigint;
}

/** An EIP-3009 authorisation: a signature that lets its holder move the amount once, until it expires. */
export interface Authorization {
  token: Token;
  to: Address;
  amount: bigint;
  domain: { name: string; version: string };
  validSeconds: number;
  /** What the protocol needs to deliver it. Stored with it. */
  parcel: string;
}

export interface SignedAuthorization extends Authorization {
  from: Address;
  validAfter: number;
  validBefore: number;
  nonce: Hex;
  signature: Hex;
}

/** What can be said of a request without the network. */
export interface Outline {
  kind: string;
  /** The sentence that the owner approves: amounts and whole addresses, and no outside text. */
  description: string;
  details: Details;
  facts: Facts;
  /** Equal for two requests that are the same payment. */
  repeatKey?: string;
}

/** What the owner agrees to. More to pay or less to receive needs a new yes. */
export interface Terms {
  pay?: bigint;
  receive?: bigint;
  /** What the protocol chose and must choose again, such as a seller's token and payee. */
  deal?: string;
  /** Present when it changes a lending position: what it adds to the debt, or if negative takes off. */
  debtUsd?: bigint;
}

export interface Plan extends Outline {
  /** The transactions still to make, in order. `facts.spend` is charged to the last. */
  calls: Call[];
  /** In place of calls. With neither, there is nothing to pay and the request is done. */
  authorization?: Authorization;
  terms: Terms;
  warnings?: string[];
}

export interface Fee {
  expectedWei: bigint;
  worstWei: bigint;
}

export interface Rehearsal {
  /** The first call that failed, with what it reverted with. */
  failed?: { call: Call; output: Hex };
  /** One per call; absent when the node cannot trace, and then only the first call was tried. */
  results?: CallResult[];
  /** One per probe, run after the calls; absent likewise. */
  probed?: CallResult[];
  /** Of all the calls. */
  fee: Fee;
}

export interface ResolveContext {
  chain: ChainConfig;
  wallet: Address;
  /** `@contact`, one of the wallet's accounts, or an address. */
  party(text: string): { address: Address; name?: string };
  /** Encrypts text that must be stored with the intent but not be readable there. */
  seal(text: string): string;
}

/** Reads are remembered for one planning, and those made together share a round trip. */
export interface PlanContext {
  chain: ChainConfig;
  wallet: Address;
  /** The name of the account that `wallet` is. */
  account: string;
  /** The wallet's other accounts. */
  others: Address[];
  rpc: Rpc;
  /** The owner's settings, by the keys of `leash config`. They hold secrets. */
  config: Readonly<Partial<Record<string, string>>>;
  /** Whether the policy lets this request use `uniswap-v3`, `0x`, … */
  mayUse(contract: string): boolean;
  /** Why the policy would refuse this request with these facts. For choosing: the keeper judges the plan itself. */
  refusal(facts: Facts): Failure | undefined;
  /** Nothing outside the wallet may change. */
  preview: boolean;
  /** Labels of the steps already confirmed. They are left out of the plan, whatever a lagging read suggests. */
  done: readonly string[];
  /** The terms of this request's earlier plan, which a new one should keep if it can. */
  earlier?: Terms;
  head(): Promise<Block>;
  /** Reads at a block that holds the transactions it is judged on. `latest` can be that of any node behind the URL. */
  atHead<T>(read: (block: number) => Promise<T>): Promise<T>;
  /** The balance, less what other requests have in flight. */
  available(token: Token): Promise<bigint>;
  price(token: Token): Promise<bigint | undefined>;
  /** Simulates calls. The keeper's own check of the same calls reuses this, at no further round trip. */
  rehearse(calls: Call[], probes?: EvmCall[]): Promise<Rehearsal>;
  seal(text: string): string;
  unseal(sealed: string): string;
}

/**
 * Turns an intent into a plan. It never signs, stores or decides.
 * An intent is stored with its request, so it is plain data (bigints allowed) and part of the ledger's format.
 */
export interface Protocol<Input = never, Intent = unknown> {
  /** Uses an allowance or Aave, so such requests run one at a time per account. */
  serial: boolean;
  /** Is judged on all accounts together, so such requests also run one at a time per chain. */
  spansAccounts?: boolean;
  resolve(input: Input, context: ResolveContext): Intent;
  outline(intent: Intent, chain: ChainConfig): Outline;
  /** Called again before each later step, and after the owner's yes. */
  plan(intent: Intent, context: PlanContext): Promise<Plan>;
  /** Plain words for a revert that it knows. */
  explain?(output: Hex, intent: Intent, chain: ChainConfig): Failure | undefined;
  /** What the last transaction's logs say really happened. A surprise is a warning, never an error. */
  report?(intent: Intent, receipt: { logs: Log[]; wallet: Address; chain: ChainConfig; details: Details }): Report;
  /** Hands a stored authorisation to its payee, and returns the answer if one came. It may be called again with the same one. */
  deliver?(
    intent: Intent,
    signed: SignedAuthorization,
    unseal: PlanContext['unseal'],
  ): Promise<SellerReply | undefined>;
}

export interface Report {
  details?: Details;
  warnings?: string[];
}
