import { randomUUID } from 'node:crypto';
import {
  type Answer,
  type Entry,
  openSession,
  type Question,
  type Session,
  type TurnOptions,
} from '../chat/session.ts';
import type { Connection } from '../client/connection.ts';
import { invalid, LeashError, toFailure } from '../money/errors.ts';
import type { ChatState } from './messages.ts';
import type { Page, Pages } from './pages.ts';
import { StoredChat } from './stored-chat.ts';

/** Long enough for a reload; after that a turn with no page is stopped, so that the terminal can have the chat. */
const unwatchedMs = 10_000;

interface Turn {
  stopper: AbortController;
  session?: Session;
  ended?: Promise<void>;
  question?: ChatState['question'];
  answer?(answer: Answer): void;
}

/** The wallet's one conversation, as the pages see it. It is held only for the length of a turn. */
export class Conversation {
  readonly #stored: StoredChat;
  #turn?: Turn;
  #state: ChatState = { status: 'ready' };
  #entries: readonly Entry[] = [];
  #watchedAtMs = 0;

  constructor(
    private readonly wallet: Connection,
    private readonly pages: Pages,
  ) {
    this.#stored = new StoredChat(wallet);
  }

  greet(page: Page): void {
    const hasOpenPayments = this.poll();
    page.send({ type: 'transcript', entries: this.#turn?.session?.transcript() ?? this.#entries });
    page.send({ type: 'chat', state: this.#state });
    // If it cannot be held now, the next turn reports those payments first.
    if (hasOpenPayments) this.#hold((session, options) => session.settle(options)).catch(() => undefined);
  }

  /** Tells the pages what changed, and returns whether the conversation is free and has payments to report. */
  poll(): boolean {
    if (this.pages.all.length > 0) this.#watchedAtMs = Date.now();
    else if (Date.now() - this.#watchedAtMs > unwatchedMs) this.stop();
    if (this.#turn || this.pages.all.length === 0) return false;
    const { state, conversation } = this.#stored.look();
    if (conversation && conversation.transcript !== this.#entries) {
      this.#entries = conversation.transcript;
      this.pages.send({ type: 'transcript', entries: this.#entries });
    }
    this.#show(state);
    return state.status === 'ready' && conversation?.open.length !== 0;
  }

  /** Returns once the turn has begun. */
  async send(text: string): Promise<void> {
    if (text.trim() === '') throw invalid('empty-message', 'Type a message first.');
    await this.#hold((session, options) => session.send(text.trim(), options));
  }

  startOver(): Promise<void> {
    return this.#hold(async (session) => session.reset());
  }

  stop(): void {
    this.#turn?.stopper.abort();
  }

  answer(id: string, yes: boolean): void {
    const question = this.#turn?.question;
    if (question?.kind !== 'repeat' || question.id !== id) {
      throw new LeashError('not_found', 'stale-card', 'That question was already answered.');
    }
    this.#turn?.answer?.({ yes });
  }

  async close(): Promise<void> {
    this.stop();
    await this.#turn?.ended;
  }

  #show(state: ChatState): void {
    if (JSON.stringify(state) !== JSON.stringify(this.#state)) this.pages.send({ type: 'chat', state });
    this.#state = state;
  }

  /** An approval is never answered here: its card goes to the keeper, and the turn then sees that it has ended. */
  #ask(turn: Turn, question: Question, signal: AbortSignal): Promise<Answer> {
    const put = (shown?: ChatState['question']): void => {
      turn.question = shown;
      this.#show({ ...this.#state, question: shown });
    };
    const shown = question.kind === 'repeat' ? { ...question, id: randomUUID() } : { kind: question.kind };
    put(shown);
    return new Promise((resolve) => {
      const end = (answer: Answer): void => {
        if (turn.question === shown) put(undefined);
        resolve(answer);
      };
      turn.answer = end;
      signal.addEventListener('abort', () => end({ yes: false }), { once: true });
    });
  }

  async #hold(work: (session: Session, options: TurnOptions) => Promise<unknown>): Promise<void> {
    if (this.#turn) throw invalid('chat-busy', 'The agent is still working on the last message.');
    const turn: Turn = { stopper: new AbortController() };
    this.#turn = turn;
    const session = await openSession(this.wallet, 'web').catch((thrown: unknown) => {
      this.#turn = undefined;
      throw thrown;
    });
    turn.session = session;
    this.pages.send({ type: 'transcript', entries: session.transcript() });
    this.#show({ status: 'working', model: this.#state.model });
    const onEvent = (entry: Entry): void => this.pages.send({ type: 'said', entry });
    const ask: TurnOptions['ask'] = (question, signal) => this.#ask(turn, question, signal);
    turn.ended = work(session, { onEvent, ask, signal: turn.stopper.signal })
      .catch((thrown: unknown) => onEvent({ type: 'error', ...toFailure(thrown) }))
      .then(async () => {
        await session.close();
        this.#turn = undefined;
        this.poll();
      });
  }
}
