import { type Envelope, failed, succeeded } from '../../catalog/envelope.ts';
import { checkInput, type Fields } from '../../catalog/fields.ts';
import { type Operation, type OperationName, operations } from '../../catalog/operations.ts';
import { type OwnerOperation, type OwnerOperationName, ownerOperations } from '../../catalog/owner-operations.ts';
import type { Call } from '../../catalog/wire.ts';
import { invalid, isLeashError, LeashError } from '../../money/errors.ts';
import { inert, lookUp, quoted } from '../../money/text.ts';
import { agentMay } from '../../policy/operations.ts';
import { note } from '../audit.ts';
import { handlers } from '../handlers.ts';
import type { Caller, Keeper } from '../keeper.ts';
import { logFault } from '../log.ts';
import { ownerHandlers } from '../owner/handlers.ts';
import type { Order } from '../path/order.ts';
import { pay } from '../path/pay.ts';
import { refuse } from '../path/refuse.ts';
import { unresolved } from '../path/resolve.ts';
import { hello } from '../reads/wallet.ts';
import { requirePassphrase, requireTokenIfPaired } from './access.ts';

export interface Incoming {
  name: string;
  call: Call;
  agent: string;
  /** It came on the wallet's own socket. */
  local: boolean;
  hasToken: boolean;
}

/** A handler, once its input has been checked against the same table that gives its type. */
type Checked = (keeper: Keeper, input: unknown, caller?: Caller) => unknown;

const unknownOperation = (name: string): LeashError =>
  new LeashError('not_found', 'unknown-operation', `There is no operation ${quoted(name)}.`);

async function asOwner(keeper: Keeper, { name, call }: Incoming, { fields, needs }: OwnerOperation): Promise<unknown> {
  const input = checkInput<Fields>(fields, call.input);
  if (needs === 'passphrase' && input.preview !== true) await requirePassphrase(keeper, call.passphrase);
  const handler = ownerHandlers[name as OwnerOperationName] as Checked | undefined;
  if (!handler) throw unknownOperation(name);
  return handler(keeper, input);
}

async function callerOf(keeper: Keeper, { call, agent, local }: Incoming): Promise<Caller> {
  if (call.passphrase === undefined && !call.policy_bypass) return { agent, owner: false, bypass: false };
  if (!local)
    throw new LeashError(
      'unauthorized',
      'owner-only-locally',
      "The owner's passphrase is accepted only on the wallet's own socket.",
    );
  await requirePassphrase(keeper, call.passphrase);
  return { agent, owner: true, bypass: call.policy_bypass === true };
}

/** A write whose input cannot be read is on record like any other refusal. */
function checkOrder(keeper: Keeper, order: Omit<Order, 'input'>, fields: Fields, input: unknown): Order {
  try {
    return { ...order, input: checkInput(fields, input) };
  } catch (thrown) {
    const { request_id: id, broadcast } = Object(input) as Record<string, unknown>;
    const readable = { request_id: typeof id === 'string' ? id : undefined, broadcast: broadcast === true };
    throw refuse(keeper, unresolved(keeper, { ...order, input: readable }), thrown);
  }
}

async function asAgent(keeper: Keeper, incoming: Incoming, { fields, effect }: Operation): Promise<unknown> {
  const operation = incoming.name as OperationName;
  const caller = await callerOf(keeper, incoming);
  const { agent } = caller;
  const { input } = incoming.call;
  if (effect === 'write' && !caller.owner && Object(input).broadcast) requireTokenIfPaired(keeper, agent);
  const handler = handlers[operation] as Checked | undefined;
  if (!handler) {
    if (effect !== 'write') throw unknownOperation(operation);
    return pay(
      keeper,
      checkOrder(keeper, { agent, operation, authority: caller.bypass ? 'owner' : 'agent' }, fields, input),
    );
  }
  try {
    // Anyone may freeze. A payment is checked by the policy itself, after its id, so that a replay is answered.
    if (effect !== 'control' && !caller.owner && !agentMay(keeper.settings.policy, agent, operation)) {
      throw new LeashError(
        'policy_block',
        'operation-not-enabled',
        `The policy does not let ${agent} use ${operation}.`,
      );
    }
    return await handler(keeper, checkInput(fields, input), caller);
  } catch (thrown) {
    if (isLeashError(thrown) && (effect === 'write' || thrown.error === 'policy_block'))
      note(keeper, 'refused', { agent }, { operation, reason: thrown.reason });
    throw thrown;
  }
}

/** The chain that a reply is about, if it is about one. */
function chainOf(
  keeper: Keeper,
  { name, call }: Incoming,
  fields: Fields | undefined,
  data: unknown,
): string | undefined {
  const named = [Object(data).chain, Object(call.input).chain].find((value) => typeof value === 'string');
  if (named) return inert(named, 64).toLowerCase();
  const spansChains = ['portfolio', 'ledger', 'requests_ledger', 'policy_show', 'sweep'].includes(name);
  return fields?.chain && !spansChains ? keeper.vault.contents.config['default-chain'] : undefined;
}

/** Answers one call. Never throws. */
export async function dispatch(keeper: Keeper, incoming: Incoming): Promise<Envelope> {
  const { name, call, agent, local, hasToken } = incoming;
  const operation = lookUp<Operation>(operations, name);
  const ownerOperation = lookUp<OwnerOperation>(ownerOperations, name);
  const fields = (operation ?? ownerOperation)?.fields;
  try {
    if (typeof call !== 'object' || call === null)
      throw invalid('bad-input', 'The body must be a JSON object with an `input`.');
    if (name === 'hello') return succeeded(name, hello(keeper, { agent, owner: false, bypass: false }));
    if (ownerOperation && (!local || hasToken)) {
      throw new LeashError('unauthorized', 'owner-only', "That is an owner's operation. No agent can call it.");
    }
    if (!operation && !ownerOperation) throw unknownOperation(name);
    const data = await (operation
      ? asAgent(keeper, incoming, operation)
      : asOwner(keeper, incoming, ownerOperation as OwnerOperation));
    return succeeded(name, data, chainOf(keeper, incoming, fields, data));
  } catch (thrown) {
    logFault(thrown);
    const data = isLeashError(thrown) ? thrown.data : undefined;
    return failed(name, thrown, chainOf(keeper, { ...incoming, call: Object(call) }, fields, data));
  }
}
