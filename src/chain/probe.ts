import type { ChainConfig } from './config.ts';
import { exchange } from './http.ts';
import { l1FeeOracle } from './presets.ts';
import { Rpc } from './rpc.ts';

// Questions to an endpoint that is not known yet.

/** The chain that a URL serves, or what went wrong, in our own words. */
export async function askChainId(url: string): Promise<number | string> {
  const body = JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'eth_chainId', params: [] });
  const headers = { 'content-type': 'application/json' };
  const reply = await exchange(url, { method: 'POST', headers, body, timeoutMs: 8000, maxBytes: 4096 });
  if (typeof reply === 'string') return reply === 'timeout' ? 'timed out' : 'could not be reached';
  if (reply.status !== 200) return `answered HTTP ${reply.status}`;
  try {
    const id = Number(JSON.parse(reply.body.toString()).result);
    return Number.isSafeInteger(id) && id > 0 ? id : 'did not say which chain it serves';
  } catch {
    return 'does not speak JSON-RPC';
  }
}

/** Such a chain charges an L1 fee on top of gas, which the fee limits must count. */
export async function isOpStack(chain: Pick<ChainConfig, 'name' | 'id' | 'rpc'>): Promise<boolean> {
  return /^0x../.test(await new Rpc(chain).read<string>('eth_getCode', [l1FeeOracle, 'latest']));
}
