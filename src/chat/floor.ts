import { type Fields, type InputSchema, inputSchema } from '../catalog/fields.ts';
import { type OperationName, operations } from '../catalog/operations.ts';
import { LeashError } from '../money/errors.ts';
import { quoted } from '../money/text.ts';

// Everything that a model can reach is decided here. Nothing in this file reads a variable, a flag or a setting.

/** An operation that is added to the catalog stays out of reach until it is named here. */
export const allowed: readonly string[] = [
  'address',
  'balance',
  'portfolio',
  'history',
  'ledger',
  'payment_status',
  'payment_wait',
  'policy_show',
  'book_list',
  'send',
  'approve_set',
  'approve_show',
  'approve_revoke',
  'swap',
  'aave_positions',
  'aave_rates',
  'aave_faucet',
  'aave_supply',
  'aave_withdraw',
  'aave_borrow',
  'aave_repay',
  'tx_speedup',
  'tx_cancel',
  'freeze',
] satisfies OperationName[];

/** Left out on purpose, with the reason. */
export const withheld: Readonly<Record<string, string>> = { x402: "it brings in a stranger's text" };

/** The harness's to set, or the person's. */
export const reservedFields: readonly string[] = ['request_id', 'allow_repeat', 'wait'];

export interface ToolSpec {
  name: OperationName;
  description: string;
  schema: InputSchema;
}

export interface ToolCall {
  name: string;
  input: unknown;
}

export interface AdmittedCall {
  name: OperationName;
  input: Record<string, unknown>;
}

function modelFields(name: OperationName): Fields {
  return Object.fromEntries(Object.entries(operations[name].fields).filter(([key]) => !reservedFields.includes(key)));
}

/** The tools that a model is shown: those that are both allowed here and enabled by the policy. */
export function toolsFor(enabled: readonly OperationName[]): ToolSpec[] {
  return enabled
    .filter((name) => allowed.includes(name))
    .map((name) => ({ name, description: operations[name].description, schema: inputSchema(modelFields(name)) }));
}

const isRecord = (value: unknown): boolean => typeof value === 'object' && value !== null && !Array.isArray(value);

/** A guard returns a denial or nothing. No value means "allow", so none can undo another. */
type Guard = (call: ToolCall) => string | undefined;

const guards: readonly Guard[] = [
  ({ name }) => (allowed.includes(name) ? undefined : `This agent has no tool ${quoted(name)}.`),
  ({ input }) => (isRecord(input) ? undefined : 'The input must be an object of named fields.'),
  ({ input }) => {
    const field = reservedFields.find((key) => Object.hasOwn(Object(input), key));
    return field && `${field} is not the model's to set. Leave it out.`;
  },
];

/** Every call passes through here before it runs, whatever the model was shown. The keeper checks its fields. */
export function admit(call: ToolCall): AdmittedCall {
  for (const guard of guards) {
    const denial = guard(call);
    if (denial) throw new LeashError('validation_error', 'tool-denied', denial);
  }
  const given = Object.entries(call.input as object).filter(([, value]) => value !== null);
  return { name: call.name as OperationName, input: Object.fromEntries(given) };
}
