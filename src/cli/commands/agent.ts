import { deliveryFields, type OperationName, operationNames, operations } from '../../catalog/operations.ts';
import { call } from '../../client/agent.ts';
import { LeashError } from '../../money/errors.ts';
import type { Command, Context, Reply } from '../command.ts';
import { canAsk, whileWaiting } from '../terminal.ts';

export const writeFields = {
  yes: { type: 'flag', description: 'Do not ask before broadcasting.' },
  policy_bypass: { type: 'flag', description: "Owner only: leave the policy's rules out, with the passphrase." },
} as const;

const ledgerFields = {
  all: { type: 'flag', description: "Owner only: every agent's requests." },
  agent: { type: 'text', description: "Owner only: this agent's requests." },
} as const;

function ask({ name, connection }: Context, input: object): Promise<Reply> {
  return whileWaiting(name === 'payment_wait' ? 'Waiting' : 'Reading', call(connection, name as OperationName, input));
}

async function read(context: Context): Promise<Reply> {
  const { name, input } = context;
  // A person can press Ctrl-C, so they wait as long as the keeper allows.
  if (name === 'payment_wait' && canAsk()) return ask(context, { wait: deliveryFields.wait.max, ...input });
  if (name !== 'ledger' || !(input.all || input.agent)) return ask(context, input);
  return (await import('../owner/owner.entry.ts')).runOwner(context);
}

/** An agent's write is one call from here. Whatever involves a person is loaded only for them. */
async function write(context: Context): Promise<Reply> {
  const { yes, policy_bypass, ...input } = context.input;
  if (input.broadcast && !yes && !canAsk()) {
    const message = 'There is no terminal to ask on. Add --yes, and a --request-id that stays the same on every retry.';
    throw new LeashError('confirmation_required', 'confirmation-required', message);
  }
  if (policy_bypass || context.passphraseFile || (input.broadcast && canAsk())) {
    return (await import('../owner/owner.entry.ts')).attendedWrite(context);
  }
  return ask(context, input);
}

export const agentCommands: Command[] = operationNames.map((name) => {
  const { description, effect, fields, examples } = operations[name];
  return {
    words: name.replace('_', ' '),
    group: 'agent',
    summary: description,
    fields: { ...fields, ...(effect === 'write' && writeFields), ...(name === 'ledger' && ledgerFields) },
    examples,
    run: effect === 'write' ? write : read,
  };
});
