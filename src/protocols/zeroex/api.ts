import { exchange } from '../../chain/http.ts';
import { LeashError } from '../../money/errors.ts';
import type { Hex } from '../../money/token.ts';
import type { PlanContext } from '../protocol.ts';
import { noRoute, type Order } from '../swap/venue.ts';

/** What 0x claims. Only its shape has been checked. */
export interface ApiQuote {
  buyAmount: bigint;
  transaction: { to: string; data: Hex; value: bigint };
  sources: string[];
}

interface RawReply {
  name?: unknown;
  liquidityAvailable?: unknown;
  buyAmount?: unknown;
  transaction?: { to?: unknown; data?: unknown; value?: unknown } | null;
  route?: { fills?: unknown } | null;
}

const defaultOrigin = 'https://api.0x.org';
const timeoutMs = 4000;
const maxBytes = 2 ** 20;

/** Errors that are about the trade rather than the service. */
const refusals = [
  'INPUT_INVALID',
  'TOKEN_NOT_SUPPORTED',
  'SWAP_VALIDATION_FAILED',
  'TAKER_NOT_AUTHORIZED_FOR_TRADE',
  'BUY_TOKEN_NOT_AUTHORIZED_FOR_TRADE',
  'SELL_TOKEN_NOT_AUTHORIZED_FOR_TRADE',
];

const unavailable = (what: string, fix = 'Try again, or use --via uniswap-v3.'): LeashError =>
  new LeashError('rpc_error', '0x-unavailable', `0x ${what}. ${fix}`);

function parseReply(body: Buffer): RawReply {
  try {
    return JSON.parse(body.toString()) ?? {};
  } catch {
    return {};
  }
}

/** A reply may echo the key, so none of its words are passed on. */
function failureOf(status: number, { name }: RawReply): LeashError {
  const refusal = refusals.find((known) => known === name);
  if (refusal) return noRoute('0x-refused', `0x will not make this swap (${refusal}).`);
  return status === 401 || status === 403
    ? unavailable('refused the API key', 'The owner sets it with `leash config set 0x-key`.')
    : unavailable(`answered HTTP ${status}`);
}

function sourcesOf({ route }: RawReply, key: string): string[] {
  const named = Array.isArray(route?.fills) ? route.fills.map((fill) => fill?.source) : [];
  const plain = named.filter((name) => typeof name === 'string' && /^\w{1,24}$/.test(name));
  return [...new Set<string>(plain)].filter((name) => !name.includes(key) && !key.includes(name)).slice(0, 5);
}

const isWhole = (value: unknown): value is string => typeof value === 'string' && /^\d{1,77}$/.test(value);

export async function fetchQuote({ sell, buy, slippageBps }: Order, context: PlanContext): Promise<ApiQuote> {
  const { '0x-key': key = '', '0x-url': origin = defaultOrigin } = context.config;
  const query = new URLSearchParams({
    chainId: `${context.chain.id}`,
    sellToken: sell.token.address,
    buyToken: buy.address,
    sellAmount: `${sell.amount}`,
    taker: context.wallet,
    slippageBps: `${slippageBps}`,
  });
  const url = `${origin.replace(/\/+$/, '')}/swap/allowance-holder/quote?${query}`;
  const headers = { '0x-api-key': key, '0x-version': 'v2' };
  const reply = await exchange(url, { headers, timeoutMs, maxBytes }).catch(() => 'unreachable' as const);
  if (typeof reply === 'string') throw unavailable(reply === 'timeout' ? 'timed out' : 'could not be reached');
  const raw = parseReply(reply.body);
  if (reply.status !== 200) throw failureOf(reply.status, raw);
  if (raw.liquidityAvailable === false || (isWhole(raw.buyAmount) && BigInt(raw.buyAmount) === 0n)) {
    throw noRoute('no-liquidity', `0x has no route from ${sell.token.symbol} to ${buy.symbol} for this amount.`);
  }
  const { to, data, value } = raw.transaction ?? {};
  const isCalldata = typeof data === 'string' && /^0x[0-9a-f]*$/i.test(data) && data.length % 2 === 0;
  if (!isWhole(raw.buyAmount) || typeof to !== 'string' || !isCalldata || !isWhole(value)) {
    throw unavailable('gave no usable quote');
  }
  return {
    buyAmount: BigInt(raw.buyAmount),
    transaction: { to, data: data.toLowerCase() as Hex, value: BigInt(value) },
    sources: sourcesOf(raw, key),
  };
}
