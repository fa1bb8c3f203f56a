import type { Deployment } from './deployment.ts';

export interface AnvilTransaction {
  to?: string;
  data?: string;
  value?: bigint;
  gas?: bigint;
}

export interface AnvilReceipt {
  transactionHash: `0x${string}`;
  status: string;
  blockNumber: string;
  contractAddress: `0x${string}` | null;
}

const asQuantity = (_key: string, value: unknown): unknown =>
  typeof value === 'bigint' ? `0x${value.toString(16)}` : value;

/** One JSON-RPC call to a local chain. A bigint among the parameters is sent as a hex quantity. */
export async function anvilRpc<Result>(url: string, method: string, ...params: unknown[]): Promise<Result> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }, asQuantity),
    signal: AbortSignal.timeout(30_000),
  });
  const { result, error } = await response.json();
  if (error) throw Object.assign(new Error(`${method}: ${error.message}`), { code: error.code, data: error.data });
  return result;
}

/** An address or a number as 32 bytes of calldata, without the 0x. */
export const abiWord = (value: string | bigint): string =>
  BigInt.asUintN(256, BigInt(value)).toString(16).padStart(64, '0');

// Anvil picks the nonce, and would pick the same one for two sends at once.
let lastSend: Promise<unknown> = Promise.resolve();

/** Sends from any address, without its key, and returns the hash. */
export function submitAs(url: string, from: string, transaction: AnvilTransaction): Promise<`0x${string}`> {
  const send = lastSend.then(async () => {
    await anvilRpc(url, 'anvil_impersonateAccount', from);
    // Aave's exact estimate is too low a second later, when there is interest to book.
    const gas =
      transaction.gas ?? (BigInt(await anvilRpc<string>(url, 'eth_estimateGas', { ...transaction, from })) * 3n) / 2n;
    return anvilRpc<`0x${string}`>(url, 'eth_sendTransaction', { ...transaction, from, gas });
  });
  lastSend = send.catch(() => {});
  return send;
}

/** Like `submitAs`, but waits for the receipt and throws on a revert. */
export async function sendAs(url: string, from: string, transaction: AnvilTransaction): Promise<AnvilReceipt> {
  const hash = await submitAs(url, from, transaction);
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; ) {
    const receipt = await anvilRpc<AnvilReceipt | null>(url, 'eth_getTransactionReceipt', hash);
    if (receipt?.status === '0x1') return receipt;
    if (receipt) throw new Error(`Transaction ${hash} reverted on the local chain.`);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
  throw new Error(`The local chain did not mine transaction ${hash}.`);
}

const FAUCET_MINT = '0xc6c3bbe6';

/** Adds to an address's balances by real transactions. `amounts` maps ETH or a token's symbol to minor units. */
export async function fundAddress(
  url: string,
  { tokens, contracts }: Deployment,
  address: string,
  amounts: Partial<Record<'ETH' | keyof Deployment['tokens'], bigint>>,
): Promise<void> {
  if (amounts.ETH) await sendAs(url, contracts.admin, { to: address, value: amounts.ETH });
  for (const [symbol, token] of Object.entries(tokens)) {
    const amount = amounts[symbol as keyof typeof tokens];
    if (!amount) continue;
    const data = FAUCET_MINT + [token.address, address, amount].map(abiWord).join('');
    await sendAs(url, contracts.admin, { to: contracts.aaveFaucet, data });
  }
}
