import { type Envelope, succeeded } from '../catalog/envelope.ts';
import { checkInput, type Fields, type InputOf } from '../catalog/fields.ts';
import { type OwnerInput, type OwnerOperationName, ownerOperations } from '../catalog/owner-operations.ts';
import { call } from '../client/agent.ts';
import type { Connection } from '../client/connection.ts';
import { ownerCall } from '../client/owner.ts';
import type { Conversation } from './conversation.ts';
import type { Login } from './logins.ts';
import { maxMessageLength } from './messages.ts';
import type { Pages } from './pages.ts';
import type { Watch } from './watch.ts';

export interface Services {
  connection: Connection;
  pages: Pages;
  watch: Watch;
  conversation: Conversation;
}

type Caller = Services & { login: Login };

/** `fields` carries the input's type to the page. */
interface Action<F extends Fields, Data> {
  (body: unknown, caller: Caller): Promise<Envelope<Data>>;
  fields: F;
}

function action<const F extends Fields, Data>(
  fields: F,
  run: (input: InputOf<F>, caller: Caller) => Promise<Envelope<Data>>,
): Action<F, Data> {
  return Object.assign((body: unknown, caller: Caller) => run(checkInput(fields, body), caller), { fields });
}

const passphrase = { type: 'text', secret: true, max: 8192, description: "The owner's passphrase." } as const;
const card = { type: 'text', required: true, max: 64, description: 'The id of the card that was shown.' } as const;

/** An owner operation passed on as it is. The keeper, not this server, decides whether it takes the passphrase. */
function owner<N extends OwnerOperationName>(name: N) {
  const fields: (typeof ownerOperations)[N]['fields'] = ownerOperations[name].fields;
  return action({ ...fields, passphrase }, (body, { connection }) => {
    const { passphrase, ...input } = body as { passphrase?: string };
    return ownerCall(connection, name, input as OwnerInput<N>, passphrase);
  });
}

/** Everything that a page can ask for. Nothing here shows a key or names a payment of its own. */
export const actions = {
  requests_ledger: owner('requests_ledger'),
  token_list: owner('token_list'),
  passphrase_check: owner('passphrase_check'),
  policy_set: owner('policy_set'),
  book_add: owner('book_add'),
  book_remove: owner('book_remove'),
  unfreeze: owner('unfreeze'),
  freeze: action({}, (_, { connection }) => call(connection, 'freeze', { reason: 'Frozen from the web console.' })),
  approve: action({ card, passphrase }, ({ card, passphrase }, { connection, login }) =>
    login.cards.answer(card, (id) => ownerCall(connection, 'requests_allow', { id, wait: 5 }, passphrase)),
  ),
  reject: action({ card }, ({ card }, { connection, login }) =>
    login.cards.answer(card, (id) => ownerCall(connection, 'requests_deny', { id })),
  ),
  chat_send: action(
    { text: { type: 'text', required: true, max: maxMessageLength, description: 'The message.' } },
    async ({ text }, { conversation }) => succeeded('chat_send', await conversation.send(text)),
  ),
  chat_answer: action(
    { card, yes: { type: 'flag', description: 'Make the repeat.' } },
    async (input, { conversation }) => succeeded('chat_answer', conversation.answer(input.card, input.yes === true)),
  ),
  chat_stop: action({}, async (_, { conversation }) => succeeded('chat_stop', conversation.stop())),
  chat_new: action({}, async (_, { conversation }) => succeeded('chat_new', await conversation.startOver())),
};
