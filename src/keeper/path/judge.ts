import { localAgent } from '../../catalog/wire.ts';
import { feeBucket } from '../../ledger/charges.ts';
import { lastRepeat } from '../../ledger/find.ts';
import { type Request, statusOf } from '../../ledger/request.ts';
import { type Failure, isLeashError, LeashError, raise, toFailure } from '../../money/errors.ts';
import type { Facts } from '../../money/facts.ts';
import { block, type Case } from '../../policy/case.ts';
import type { Policy } from '../../policy/policy.ts';
import { feeRefusal, firstRefusal } from '../../policy/rules.ts';
import { currentFreeze } from '../freeze.ts';
import type { Keeper } from '../keeper.ts';
import { isUnderway } from '../record.ts';
import { chainWithId, policyState } from '../settings.ts';
import { viewOf } from '../view.ts';

const noPolicy = block(
  'no-policy-configured',
  'No policy is in force, so nothing can move. The owner writes one with `leash policy init`, then runs `leash policy apply`.',
);
const notApplied = block(
  'policy-changed-not-applied',
  'policy.yaml differs from the policy in force, so nothing can move. The owner reviews the change with `leash policy apply`.',
);

/**
 * Refuses when the wallet as a whole may not sign for this request, and returns the policy that binds it.
 * None binds the owner. `aave protect` runs through an agent's freeze and an edit, or an agent could stop it.
 */
export function checkWallet(
  keeper: Keeper,
  { agent, authority }: Pick<Request, 'agent' | 'authority'>,
): Policy | undefined {
  const frozen = currentFreeze(keeper);
  if (authority === 'owner') return undefined;
  const { settings } = keeper;
  if (!settings.policy) raise(noPolicy);
  if (authority === 'agent') {
    if (agent !== localAgent && !settings.stored.agents.some(({ name, tokenHash }) => name === agent && tokenHash)) {
      throw new LeashError('unauthorized', 'agent-revoked', 'The owner has revoked this agent.');
    }
    if (policyState(settings, keeper.files.policy) !== 'applied') raise(notApplied);
  }
  if (frozen && (authority === 'agent' || frozen.cause === 'tamper')) {
    raise(
      block(
        'wallet-frozen',
        `The wallet was frozen by ${frozen.by} (${frozen.reason}). Only the owner can run \`leash unfreeze\`.`,
      ),
    );
  }
  return settings.policy;
}

/**
 * Puts a request before the policy, and returns its case unless it is the owner's. A day is measured on the
 * earlier of our clock and the chain's, so that neither alone can free a budget.
 */
export function judge(
  keeper: Keeper,
  request: Request,
  facts: Facts,
  { chainTimeMs = Number.POSITIVE_INFINITY, feesOnly = request.authority === 'protect' } = {},
): Case | undefined {
  const policy = checkWallet(keeper, request);
  if (!policy) return undefined;
  const nowMs = Math.min(Date.now(), chainTimeMs);
  const { settings, ledger } = keeper;
  const matter: Case = {
    policy,
    agent: request.agent,
    operation: request.operation,
    chain: chainWithId(settings, request.chainId),
    facts,
    accounts: settings.stored.accounts,
    usage: (pot) => ledger.usage(pot, nowMs, request),
  };
  const refusal = feesOnly ? feeRefusal(matter, feeBucket(request)) : firstRefusal(matter);
  return refusal ? raise(refusal) : matter;
}

/** What `judge` would refuse these facts with. */
export function refusalOf(...matter: Parameters<typeof judge>): Failure | undefined {
  try {
    judge(...matter);
    return undefined;
  } catch (thrown) {
    if (isLeashError(thrown)) return toFailure(thrown);
    throw thrown;
  }
}

/** Stops an agent that has forgotten a payment from making it again under a new id. */
export function refuseRepeat(keeper: Keeper, request: Request): void {
  const first = request.authority === 'agent' ? lastRepeat(keeper.ledger, request) : undefined;
  if (!first) return;
  const windowMs = keeper.settings.policy?.repeatWindowMs ?? 0;
  const landedAtMs = first.steps.at(-1)?.outcome?.seenAtMs ?? first.createdAtMs;
  const { status, tx_hash } = viewOf(keeper, first);
  const underway = isUnderway(statusOf(first));
  if (!underway && (windowMs === 0 || (status === 'confirmed' && Date.now() >= landedAtMs + windowMs))) return;
  const advice =
    underway || status === 'confirmed'
      ? 'If a second one is really meant, repeat this with --allow-repeat.'
      : 'It can still land until its block is safe. Repeat this once it is settled, or with --allow-repeat.';
  throw new LeashError(
    'possible_duplicate',
    'possible-duplicate',
    `The same payment was already made as request ${first.requestId} (${status}). ${advice}`,
    { duplicate_of: first.requestId, duplicate_status: status, duplicate_tx_hash: tx_hash },
  );
}
