import { toFailure } from '../../money/errors.ts';
import { didYouMean, inert, lookUp, quoted } from '../../money/text.ts';
import { checkMessage } from '../secrets.ts';
import type { Session } from '../session.ts';
import type { Console, Owner } from './asking.ts';
import { attend } from './attend.ts';
import { Keyboard, lineBreak } from './keyboard.ts';
import type { Look } from './lines.ts';
import { Screen } from './screen.ts';

const prompt = '› ';
const turnsRecalled = 2;

const help = `Say what you want in your own words, in any language:
  how much can I spend today?    pay alice 5 USDC    what did I pay this week?

Lines behind │ are the model's. Lines that start with ✓ ✗ … ? are the wallet's.

  /new        start a fresh conversation
  /reasoning  show or hide the model's reasoning
  /exit       leave, as Ctrl-D does; Ctrl-C only stops the agent's turn

The agent cannot change limits or contacts. You can, outside this chat:
  leash policy edit
  leash book add NAME ADDRESS`;

const commands: Record<string, (session: Session, screen: Screen) => string> = {
  '/new'(session) {
    session.reset();
    return 'Started a fresh conversation.';
  },
  '/reasoning'(_, screen) {
    screen.showReasoning = !screen.showReasoning;
    return screen.showReasoning ? 'Reasoning is shown, for models that give it.' : 'Reasoning is hidden.';
  },
  '/help': (_, screen) => screen.look.advise(help),
};

/** Shows the end of the conversation, so that the person knows what the agent remembers. */
function recall(session: Session, screen: Screen): void {
  const transcript = session.transcript();
  const start = transcript.flatMap(({ type }, at) => (type === 'user' ? [at] : [])).slice(-turnsRecalled)[0];
  if (start === undefined) return;
  const { paint } = screen.look;
  screen.line(paint('dim', '\nEarlier:'));
  for (const entry of transcript.slice(start)) {
    if (entry.type === 'user') screen.line(prompt + inert(entry.text, 300));
    else screen.show(entry);
  }
  screen.line(paint('dim', '\nThe conversation goes on from there. /new starts afresh.'));
}

async function respond(session: Session, console: Console, text: string): Promise<void> {
  const { screen, owner } = console;
  checkMessage(text, [owner.passphrase]);
  if (!/^\/\w+$/.test(text)) {
    await attend(console, (options) => session.send(text, options));
    return;
  }
  const unknown = `There is no command ${quoted(text)}.${didYouMean(text, Object.keys(commands)) || ' /help lists them.'}`;
  screen.line(lookUp(commands, text.toLowerCase())?.(session, screen) ?? unknown);
}

/** The conversation on a terminal, until the person leaves. */
export async function chatOnTerminal(session: Session, look: Look, owner: Owner): Promise<void> {
  const screen = new Screen(look);
  const keyboard = new Keyboard();
  const console = { keyboard, screen, owner };
  const complain = (thrown: unknown): void => screen.show({ type: 'error', ...toFailure(thrown) });
  const history: string[] = [];
  try {
    recall(session, screen);
    await attend(console, (options) => session.settle(options)).catch(complain);
    for (let interrupted = false; ; ) {
      screen.line();
      const line = await keyboard.readMessage(prompt, history);
      if (line === 'closed' || (line === 'interrupted' && interrupted)) return;
      interrupted = line === 'interrupted';
      if (line === 'interrupted') {
        screen.line(look.paint('dim', 'Press Ctrl-C again, or Ctrl-D, to leave.'));
        continue;
      }
      const text = line.text.replaceAll(lineBreak, '\n').trim();
      if (/^\/?(exit|quit)$/i.test(text)) return;
      if (text) await respond(session, console, text).catch(complain);
    }
  } finally {
    keyboard.close();
  }
}
