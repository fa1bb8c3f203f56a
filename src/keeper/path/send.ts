import { setImmediate as nextTurn } from 'node:timers/promises';
import { broadcast, type Sent } from '../../chain/broadcast.ts';
import { type Receipt, readReceipt } from '../../chain/reads.ts';
import type { Request, TransactionStep } from '../../ledger/request.ts';
import type { Hex } from '../../money/token.ts';
import type { Keeper } from '../keeper.ts';
import { logFault } from '../log.ts';
import { chainWithId } from '../settings.ts';
import { recordReceipt } from '../watch/outcome.ts';
import { sendAuthorization } from './deliver.ts';

/** When each unsettled transaction last went out, and what the node said. */
export const lastSent = new Map<Hex, { atMs: number; answer?: Sent }>();

export async function sendTransaction(
  keeper: Keeper,
  request: Request,
  step: TransactionStep,
  forReceipt: boolean,
): Promise<void> {
  const attempt = step.attempts.at(-1);
  if (!attempt?.raw) return;
  const rpc = keeper.rpc(chainWithId(keeper.settings, request.chainId));
  const sending: { atMs: number; answer?: Sent } = { atMs: performance.now() };
  lastSent.set(attempt.hash, sending);
  const sent = await broadcast(rpc, attempt.raw, attempt.hash, forReceipt);
  sending.answer = sent;
  const receipt = typeof sent === 'object' ? sent : forReceipt ? await readReceipt(rpc, attempt.hash) : undefined;
  if (receipt) await storeReceipt(keeper, request.seq, receipt);
}

const arrived: { seq: number; receipt: Receipt }[] = [];

/** Receipts that arrive together share one sync to disk. */
async function storeReceipt(keeper: Keeper, seq: number, receipt: Receipt): Promise<void> {
  if (arrived.push({ seq, receipt }) > 1) return;
  await nextTurn();
  const together = arrived.splice(0);
  keeper.ledger.commit((batch) => {
    for (const entry of together) recordReceipt(keeper, batch, entry.seq, entry.receipt);
  });
}

/** Releases a request's stored step. It never throws: whatever goes wrong now, the watch takes it from here. */
export async function send(keeper: Keeper, request: Request, forReceipt: boolean): Promise<void> {
  const step = request.steps.at(-1);
  if (step?.type === 'transaction') await sendTransaction(keeper, request, step, forReceipt).catch(logFault);
  else await sendAuthorization(keeper, request);
}
