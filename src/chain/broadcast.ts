import type { Hex } from '../money/token.ts';
import type { Endpoint } from './endpoint.ts';
import type { NodeError } from './node-error.ts';
import { parseReceipt, type Receipt } from './reads.ts';
import type { Rpc } from './rpc.ts';

/** None of these is a verdict on the payment: only a receipt, or a safe block, is. */
export type Sent = Receipt | 'accepted' | 'pooled' | 'nonce-used' | 'underpriced' | 'unfunded' | 'unknown';

const syncMethod = 'eth_sendRawTransactionSync';
const sendTimeoutMs = 5000;
/** Just over the 20 seconds after which geth answers "still pending". */
const syncTimeoutMs = 22_000;

/** Only a replacement can mend these. Arbitrum answers that the gas is too low when its L1 fee has risen. */
const tooCheap = /underpriced|(fee|gas) ?too ?low|less than block base fee|below .*minimum|replacement ?not ?allowed/i;

function meaningOf(error: NodeError): Sent | undefined {
  if (error.says(/already ?(known|imported)|known transaction/i)) return 'pooled';
  if (error.says(/nonce too low|old ?nonce/i)) return 'nonce-used';
  if (error.says(tooCheap)) return 'underpriced';
  return error.says(/insufficient ?funds/i) ? 'unfunded' : undefined;
}

async function sendAndWait(endpoint: Endpoint, raw: Hex, hash: Hex): Promise<Sent | undefined> {
  const [answer] = await endpoint.ask([{ method: syncMethod, params: [raw] }], syncTimeoutMs);
  if (answer && 'result' in answer) return parseReceipt(answer.result, hash) ?? 'accepted';
  if (answer && 'error' in answer) return answer.error.code === 4 ? 'accepted' : meaningOf(answer.error);
  return undefined;
}

async function sendPlain(endpoint: Endpoint, raw: Hex): Promise<Sent | undefined> {
  const [answer] = await endpoint.ask([{ method: 'eth_sendRawTransaction', params: [raw] }], sendTimeoutMs);
  if (answer && 'result' in answer) return 'accepted';
  if (answer && 'error' in answer) return meaningOf(answer.error);
  endpoint.failedAtMs = performance.now();
  return undefined;
}

/**
 * Gives signed bytes to the first endpoint that takes them; on any doubt the same bytes go again. With
 * `forReceipt`, a node that can answers with the receipt, which saves a round trip.
 */
export async function broadcast(rpc: Rpc, raw: Hex, hash: Hex, forReceipt: boolean): Promise<Sent> {
  for (const endpoint of rpc.ranked()) {
    // Signed bytes go only to an endpoint that has shown which chain it serves.
    if (!endpoint.verified) await endpoint.ask([], sendTimeoutMs);
    if (!endpoint.verified) continue;
    const waits = forReceipt && !endpoint.lacks.has(syncMethod);
    const synced = waits ? await sendAndWait(endpoint, raw, hash).catch(() => undefined) : undefined;
    const sent = synced ?? (await sendPlain(endpoint, raw));
    if (sent) return sent;
  }
  return 'unknown';
}
