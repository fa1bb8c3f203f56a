import type { OwnerInput } from '../../catalog/owner-operations.ts';
import type { Payment } from '../../catalog/payment.ts';
import { type Request, statusOf } from '../../ledger/request.ts';
import { invalid, LeashError } from '../../money/errors.ts';
import { quoted } from '../../money/text.ts';
import { contactName } from '../../policy/values.ts';
import { inMs, type Keeper } from '../keeper.ts';
import { contactsOf } from '../parties.ts';
import { checkWallet } from '../path/judge.ts';
import { end, record } from '../record.ts';
import { defaultWaitSeconds, verdictOn, waitOn } from '../verdict.ts';
import { viewOf } from '../view.ts';
import { expireIfDue } from '../watch/tend.ts';
import { addContact } from './policy.ts';

function waiting(keeper: Keeper): Request[] {
  return keeper.ledger
    .unsettled()
    .filter((request) => statusOf(request) === 'awaiting_approval' && !expireIfDue(keeper, request));
}

export function waitingRequests(keeper: Keeper): Payment[] {
  return waiting(keeper).map((request) => viewOf(keeper, request));
}

/** Only by approval id, which is new for each question, so an answer fits exactly the terms that were shown. */
function questionWithId(keeper: Keeper, id: string): Request {
  const request = waiting(keeper).find(({ approval }) => approval?.id === id.trim());
  if (request) return request;
  const message = `Nothing waits under ${quoted(id)}: it was answered, or has expired. \`leash requests list\` shows what does.`;
  throw new LeashError('not_found', 'no-such-approval', message);
}

function rememberPayee(keeper: Keeper, { operation, details }: Request, name: string): void {
  if (operation !== 'send') throw invalid('no-payee', 'Only a transfer has a payee to remember. Leave --remember out.');
  const taken = contactsOf(keeper.settings).find(
    (contact) => contact.name.toLowerCase() === contactName(name.trim()).toLowerCase(),
  );
  // Nothing was previewed, so this must not move an existing contact to another address.
  if (taken && taken.address !== details.to) {
    throw invalid('name-taken', `${taken.name} is already ${taken.address}. Choose another name.`);
  }
  addContact(keeper, { name, address: `${details.to}` });
}

export async function allowRequest(keeper: Keeper, input: OwnerInput<'requests_allow'>): Promise<Payment> {
  const request = questionWithId(keeper, input.id);
  // A freeze or an edit would end the request for good; this way it can still be allowed afterwards.
  checkWallet(keeper, request);
  if (input.remember !== undefined) rememberPayee(keeper, request, input.remember);
  const approval = request.approval && { ...request.approval, allowedAtMs: Date.now() };
  keeper.ledger.commit((batch) =>
    record(batch, { ...request, approval }, 'owner.allowed', {
      approval_id: input.id,
      description: request.description,
    }),
  );
  return verdictOn(
    keeper,
    await waitOn(keeper, request.seq, inMs((input.wait ?? defaultWaitSeconds) * 1000)),
    'broadcast',
  );
}

export function denyRequest(keeper: Keeper, { id, unanswered }: OwnerInput<'requests_deny'>): Payment {
  const [reason, why] = unanswered
    ? ['not-approved', "It needed the owner's approval and got none"]
    : ['denied-by-owner', 'The owner declined it'];
  const failure = { error: 'approval_denied', reason, message: `${why}, so it was not sent. This is final.` } as const;
  return viewOf(keeper, end(keeper, questionWithId(keeper, id), 'denied', failure));
}
