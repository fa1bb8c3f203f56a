import type { Envelope } from '../../catalog/envelope.ts';
import { type OwnerOperationName, ownerOperations } from '../../catalog/owner-operations.ts';
import type { OwnerResults } from '../../catalog/owner-results.ts';
import type { Hello } from '../../catalog/results.ts';
import { hello } from '../../client/agent.ts';
import { ownerCall } from '../../client/owner.ts';
import { raise } from '../../money/errors.ts';
import type { Context, Reply } from '../command.ts';
import { withPassphrase } from '../passphrase.ts';
import { tell } from '../prompt.ts';
import { render } from '../show/show.entry.ts';
import { whileWaiting } from '../terminal.ts';

export type Flow = (context: Context) => Promise<Reply>;

/** The keeper of this home, whatever LEASH_URL and LEASH_TOKEN say. */
export function localHello({ connection: { home, sandbox } }: Pick<Context, 'connection'>): Promise<Envelope<Hello>> {
  return hello({ home, sandbox });
}

/** Comes before any question, so that nobody types a secret for a keeper that is not there. */
export async function requireKeeper(context: Context): Promise<void> {
  const reply = await localHello(context);
  if (!reply.ok && reply.error === 'vault_error') raise(reply);
}

/** Calls an owner operation, with the passphrase if it takes one. `what` names the act in the question. */
export async function serve<N extends OwnerOperationName>(
  context: Context,
  name: N,
  input: object,
  what?: string,
): Promise<Envelope<OwnerResults[N]>> {
  const send = (passphrase?: string) =>
    whileWaiting('Working', ownerCall(context.connection, name, input as never, passphrase));
  if (ownerOperations[name].needs === 'socket' || ('preview' in input && input.preview)) return send();
  await requireKeeper(context);
  return withPassphrase(
    context,
    `${name.replace('_', ' ')}${what ? `: ${what}` : ''}`,
    send,
    what && `Passphrase, to ${what}: `,
  );
}

/** Shows the keeper's preview, then asks for the passphrase. `pin` gives the fields that tie the act to the preview. */
export function previewed<N extends OwnerOperationName>(
  name: N,
  what: string,
  pin: (preview: OwnerResults[N]) => object = () => ({}),
): Flow {
  return async (context) => {
    const preview = await serve(context, name, { ...context.input, preview: true });
    if (!preview.ok || context.input.preview) return preview;
    tell(render(name, preview.data));
    return serve(context, name, { ...context.input, ...pin(preview.data) }, what);
  };
}
