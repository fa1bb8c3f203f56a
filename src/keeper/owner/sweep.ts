import { randomUUID } from 'node:crypto';
import type { OwnerInput } from '../../catalog/owner-operations.ts';
import type { OwnerResults } from '../../catalog/owner-results.ts';
import type { Payment } from '../../catalog/payment.ts';
import { type ChainConfig, coinOf } from '../../chain/config.ts';
import { statusOf } from '../../ledger/request.ts';
import { formatAmount } from '../../money/amount.ts';
import { type ErrorCode, invalid, LeashError, toFailure } from '../../money/errors.ts';
import { type Address, isNative } from '../../money/token.ts';
import { recordOwnerAction } from '../audit.ts';
import { type Assets, readLatestAssets } from '../holdings.ts';
import type { Keeper } from '../keeper.ts';
import { logFault } from '../log.ts';
import { unsettledIn } from '../nonces.ts';
import { resolveParty } from '../parties.ts';
import type { Order } from '../path/order.ts';
import { pay } from '../path/pay.ts';
import { resolve, unresolved } from '../path/resolve.ts';
import { end } from '../record.ts';
import { accountNamed, chainNamed, chainsInUse } from '../settings.ts';
import { viewOf } from '../view.ts';
import { closingMoves, leftInAave, type Move } from './sweep-aave.ts';
import { foresee, unread } from './sweep-preview.ts';

/** The sweep of one account on one chain. */
interface Job {
  keeper: Keeper;
  chain: ChainConfig;
  account: string;
  from: Address;
  to: Address;
  wait?: number;
  payments: Payment[];
  problems: string[];
  /** The kind of the first failure. */
  error?: ErrorCode;
}

const maxAaveMoves = 24;
/** Long enough for an approval and a repayment on a slow chain, since each request builds on the last. */
const defaultWaitSeconds = 90;
const swept = {
  error: 'aborted',
  reason: 'swept',
  message: 'The owner swept the wallet, so it was not sent.',
} as const;

function orderOf({ chain, account, to }: Job, { operation, token, amount }: Move, delivery = {}): Order {
  const own = { send: { to }, aave_repay: { approve: true }, aave_withdraw: {} }[operation];
  const input = { chain: chain.name, account, token: token.address, amount, max: !amount, ...own, ...delivery };
  return { agent: 'owner', authority: 'owner', operation, input };
}

function previewOf(job: Job, move: Move): Payment {
  const order = orderOf(job, move);
  const { request } = resolve(job.keeper, unresolved(job.keeper, order), order);
  const { status: _status, settled: _settled, created_at: _created, ...view } = viewOf(job.keeper, request);
  return { ...view, warnings: [] };
}

function noteFailure(job: Job, what: string, thrown: unknown): void {
  const { error, message } = toFailure(thrown);
  job.error ??= error;
  job.problems.push(`${what}: ${message}`);
}

/** A move that fails is noted, and the rest go on. */
async function make(job: Job, move: Move, what: string): Promise<Payment | undefined> {
  try {
    const delivery = { broadcast: true, request_id: `sweep-${randomUUID()}`, wait: job.wait ?? defaultWaitSeconds };
    const payment = await pay(job.keeper, orderOf(job, move, delivery));
    job.payments.push(payment);
    return payment;
  } catch (thrown) {
    // Every sweep leaves a little of the coin, so the next must not fail over it.
    const isDust = isNative(move.token) && toFailure(thrown).reason === 'nothing-to-move';
    if (!isDust) noteFailure(job, what, thrown);
    return undefined;
  }
}

/** Gives the assets afterwards, or nothing if a step is still pending and the coin must stay for the rest. */
async function closeAave(job: Job): Promise<Assets | undefined> {
  const { keeper, chain, from } = job;
  const failed = new Set<string>();
  const nameOf = ({ operation, token }: Move): string =>
    `${token.symbol} was not ${operation === 'aave_repay' ? 'repaid' : 'withdrawn'}`;
  for (let count = 0; ; count++) {
    const assets = await readLatestAssets(keeper, chain, from);
    const { position, funds } = assets;
    const moves = position && count < maxAaveMoves ? await closingMoves(keeper.rpc(chain), chain, position, funds) : [];
    const move = moves.find((next) => !failed.has(nameOf(next)));
    if (!move) return assets;
    const payment = await make(job, move, nameOf(move));
    if (!payment) failed.add(nameOf(move));
    if (payment?.status === 'pending') {
      job.problems.push('Everything stays until the step with Aave has landed.');
      return undefined;
    }
  }
}

async function carryOut(job: Job): Promise<void> {
  const { keeper, chain, from } = job;
  // An agent's unsigned steps hold money, which would stay behind or be spent after all.
  for (const request of unsettledIn(keeper, { chainId: chain.id, from })) {
    if (request.authority === 'agent' && request.hold) end(keeper, request, 'cancelled', swept);
  }
  const assets = await closeAave(job);
  if (!assets) return;
  job.problems.push(...(assets.position?.holdings.flatMap((holding) => leftInAave(holding, chain)) ?? []));
  job.problems.push(...unread(assets));
  // The coin pays for the rest, so it goes last.
  for (const { token, amount } of assets.balances.toReversed()) {
    if (amount > 0n) await make(job, { operation: 'send', token }, `${formatAmount(amount, token)} stays`);
  }
}

/** What is signed cannot be taken back, so its money is left for it. An earlier sweep's payments count too. */
function stillPending({ keeper, chain, from }: Job): string[] {
  return unsettledIn(keeper, { chainId: chain.id, from })
    .filter(
      (request) => statusOf(request) === 'pending' && (request.authority === 'owner' || request.steps.at(-1)?.last),
    )
    .map(({ description, authority }) =>
      authority === 'owner'
        ? `"${description}" is still pending. Sweep again once it has landed.`
        : `"${description}" is signed, so the money for it stays. Sweep again once it has settled.`,
    );
}

async function preview(job: Job): Promise<void> {
  const { moves, problems } = foresee(await readLatestAssets(job.keeper, job.chain, job.from), job.chain);
  job.payments.push(...moves.map((move) => previewOf(job, move)));
  job.problems.push(...problems);
}

/**
 * A sweep that leaves something behind fails, since whoever ran it may go on to delete the wallet. A preview
 * with something to send does not, or one dead endpoint would bar the way out on every other chain.
 */
function resultOf(jobs: Job[], to: Address, preview?: boolean): OwnerResults['sweep'] {
  const payments = jobs.flatMap((job) => job.payments);
  const problems = jobs.flatMap((job) =>
    [...job.problems, ...stillPending(job)].map((text) => `${job.account} on ${job.chain.name}: ${text}`),
  );
  const result = { to, payments, problems };
  if (problems.length === 0 || (preview && payments.length > 0)) return result;
  // What is pending may yet move, so no other code would be true.
  const isOpen = jobs.some((job) => stillPending(job).length > 0);
  const error = isOpen ? 'outcome_unknown' : (jobs.find((job) => job.error)?.error ?? 'aborted');
  const what = payments.length > 0 || isOpen ? 'Not everything is swept yet' : 'Nothing could be swept';
  throw new LeashError(error, 'sweep-incomplete', `${what}, so keep this wallet. Sweeping again is safe.`, result);
}

/** Closes Aave positions, then sends every pinned token, then the coin: all through the money path, as the owner. */
export async function sweep(keeper: Keeper, input: OwnerInput<'sweep'>): Promise<OwnerResults['sweep']> {
  const { settings } = keeper;
  const to = resolveParty(settings, input.to).address;
  const chains = input.chain === undefined ? chainsInUse(settings) : [chainNamed(settings, input.chain)];
  const accounts = input.account === undefined ? settings.stored.accounts : [accountNamed(settings, input.account)];
  const jobs = chains.flatMap((chain) =>
    accounts
      .filter(({ address }) => address !== to)
      .map(
        ({ name, address }): Job => ({
          keeper,
          chain,
          account: name,
          from: address,
          to,
          wait: input.wait,
          payments: [],
          problems: [],
        }),
      ),
  );
  if (jobs.length === 0) throw invalid('recipient-is-sender', `${to} is the account that would be swept.`);
  // A payee that would be refused is refused before any loan is closed.
  for (const job of jobs) previewOf(job, { operation: 'send', token: coinOf(job.chain) });

  if (!input.preview) recordOwnerAction(keeper, 'sweep', { to, chain: input.chain, account: input.account });
  const run = (job: Job): Promise<void> =>
    (input.preview ? preview : carryOut)(job).catch((thrown) => {
      logFault(thrown);
      noteFailure(job, 'Whatever is there stays', thrown);
    });
  await Promise.all(jobs.map(run));
  return resultOf(jobs, to, input.preview);
}
