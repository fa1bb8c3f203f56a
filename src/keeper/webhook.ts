import { setTimeout as sleep } from 'node:timers/promises';
import { exchange } from '../chain/http.ts';
import type { Batch } from '../ledger/batch.ts';
import type { Freeze } from '../ledger/freeze.ts';
import { type Request, statusOf } from '../ledger/request.ts';
import { note } from './audit.ts';
import type { Keeper } from './keeper.ts';
import { Rate } from './rate.ts';
import { viewOf } from './view.ts';

// The webhook only tells: its answer is never read, and nothing that it is sent can approve or unfreeze.

/** By kind of event, so that a flood of requests cannot hide a freeze. */
const allowance = new Rate(20, 1 / 30);
const retryDelaysMs = [0, 2000, 30_000];

async function deliver(keeper: Keeper, url: string, event: string, body: string): Promise<void> {
  const headers = { 'content-type': 'application/json' };
  for (const delayMs of retryDelaysMs) {
    await sleep(delayMs);
    const reply = await exchange(url, { method: 'POST', headers, body, timeoutMs: 5000, maxBytes: 0 });
    if (typeof reply !== 'string' && reply.status < 300) return;
  }
  note(keeper, 'webhook_failed', {}, { event });
}

/** Chat services show `text` (Slack) or `content` (Discord) with its markup, so it must hold no agent's words. */
export function tellOwner(keeper: Keeper, event: string, text: string, data: object): void {
  const url = keeper.vault.contents.config.webhook;
  if (!url || !allowance.take(event)) return;
  const message = { version: 1, event, at: new Date().toISOString(), text, content: text, data };
  void deliver(keeper, url, event, JSON.stringify(message));
}

function tellOfFreeze(keeper: Keeper, freeze: Freeze): void {
  tellOwner(keeper, 'frozen', `Leash: the wallet was frozen by ${freeze.by}. \`leash doctor\` says why.`, freeze);
}

function tellOfRequest(keeper: Keeper, request: Request): void {
  const { approval_id, approval_reasons, expires_at, description, agent, chain, to, token, amount } = viewOf(
    keeper,
    request,
  );
  const what = amount ? `${request.operation} of ${amount} ${token}` : request.operation;
  const text = `Leash: ${agent}'s ${what} on ${chain} waits for you. See \`leash requests list\`.`;
  const data = { approval_id, approval_reasons, expires_at, description, agent, chain, to, token, amount };
  tellOwner(keeper, 'approval_required', text, data);
}

export function startWebhook(keeper: Keeper): void {
  /** The question that each waiting request was last announced with. */
  const announced = new Map<number, string | undefined>();
  keeper.on('commit', ({ events, requests }: Batch) => {
    for (const { type, data } of events) if (type === 'frozen') tellOfFreeze(keeper, JSON.parse(data));
    for (const [seq, { value: request }] of requests) {
      if (statusOf(request) !== 'awaiting_approval') announced.delete(seq);
      else if (announced.get(seq) !== request.approval?.id) {
        announced.set(seq, request.approval?.id);
        tellOfRequest(keeper, request);
      }
    }
  });
  // Damage that is found while the ledger opens comes before any listener.
  if (keeper.ledger.frozen?.cause === 'tamper') tellOfFreeze(keeper, keeper.ledger.frozen);
}
