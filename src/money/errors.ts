/** Every `error` that a reply can carry, with what it asks of the caller. Docs and the skill are made from this. */
export const errorCodes = {
  validation_error: 'The input is wrong. Fix what the message names.',
  policy_block: 'The policy forbids it. Tell the owner; do not split the payment or look for a way round.',
  idempotency_mismatch: 'That request id belongs to a different request. Use a new id only for a new purchase.',
  not_found: 'Nothing has that id or name.',
  rpc_error: 'The chain or a service could not be read. Repeat later with the same request id.',
  vault_error: 'The wallet is locked or missing, or the passphrase is wrong. Only the owner can fix it.',
  simulation_reverted: 'It would fail on the chain, so it was not sent. The message says why.',
  aborted: 'It was declined, cancelled or interrupted before it could move the money.',
  missing_request_id: 'Give a request id, and keep it for every retry of this purchase.',
  confirmation_required: 'Off a terminal, --broadcast needs --yes.',
  tty_required: 'This needs the owner, on a terminal or with --passphrase-file.',
  no_route: 'No pool or aggregator can make this swap.',
  insufficient_allowance: 'Run data.suggested_command, or repeat with approve.',
  insufficient_funds: 'The balance, less what is in flight, does not cover the amount and the fee.',
  possible_duplicate: 'The same transfer was just made under another id. Check that one before anything else.',
  approval_required: 'It waits for the owner and is sent if they agree. Wait on the same id; do not make it again.',
  approval_denied: 'The owner said no, or did not answer in time. This is final.',
  tx_reverted: 'It was included but failed. Only the fee was spent.',
  unauthorized: 'The token is missing, wrong or revoked, or does not cover this operation.',
  outcome_unknown: 'It may or may not have happened. Repeat with the same request id, never a new one.',
  internal_error: 'A fault in the wallet. Repeating with the same request id is safe.',
} as const;

export type ErrorCode = keyof typeof errorCodes;

/** A failure as plain data: `reason` is a stable slug, `message` names the cause and the remedy. */
export interface Failure {
  error: ErrorCode;
  reason: string;
  message: string;
  data?: Record<string, unknown>;
}

/** The only kind of error whose text may reach a user. */
export class LeashError extends Error {
  override readonly name = 'LeashError';

  constructor(
    readonly error: ErrorCode,
    readonly reason: string,
    message: string,
    readonly data?: Record<string, unknown>,
  ) {
    super(message);
  }
}

/** Goes by name, because each bundle has its own copy of the class. */
export function isLeashError(value: unknown): value is LeashError {
  return value instanceof Error && value.name === 'LeashError';
}

export function invalid(reason: string, message: string, data?: Record<string, unknown>): LeashError {
  return new LeashError('validation_error', reason, message, data);
}

export function raise({ error, reason, message, data }: Failure): never {
  throw new LeashError(error, reason, message, data);
}

/** A library's message can hold a URL or a key, so of a foreign error only the kind is passed on. */
export function toFailure(thrown: unknown): Failure {
  if (isLeashError(thrown)) {
    return { error: thrown.error, reason: thrown.reason, message: thrown.message, data: thrown.data };
  }
  const kind = thrown instanceof Error ? ((thrown as NodeJS.ErrnoException).code ?? thrown.name) : 'unknown';
  return {
    error: 'internal_error',
    reason: 'internal',
    message: `Leash hit an unexpected fault (${kind}). Repeating with the same request id is safe.`,
  };
}
