import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

const pasteStart = '\x1b[200~';
const pasteEnd = '\x1b[201~';
const ctrlC = '\x03';
/** Stands for a line end inside one message, while it is being edited on one line. */
export const lineBreak = '↵';
const maxAheadLength = 64_000;
const quietMs = 60;

export type Line = { text: string } | 'interrupted' | 'closed';

interface ReadOptions {
  hidden?: boolean;
  history?: string[];
  signal?: AbortSignal;
}

/**
 * The terminal's input, held for as long as the chat runs. Keys that nobody has asked for wait in `ahead`, which is
 * how a question can tell them from its answer.
 */
export class Keyboard {
  /** Called on Ctrl-C while no line is being read. */
  onInterrupt = (): void => undefined;
  private ahead = '';
  /** What was typed before the question that is open now. */
  private aside = '';
  /** A passphrase was called off half typed, so the next keys may be the rest of it. */
  private inSecret = false;
  private pasting = false;
  private heard = 0;
  private reader?: { keys: PassThrough; end(line: Line): void };
  private ended = false;

  constructor() {
    process.stdin.setRawMode(true).setEncoding('utf8').on('data', this.hear).on('end', this.hangUp).resume();
    process.stdout.write('\x1b[?2004h');
  }

  close(): void {
    process.stdout.write('\x1b[?2004l');
    process.stdin.off('data', this.hear).off('end', this.hangUp).setRawMode(false).pause();
  }

  /** From now on every read ends at once. */
  readonly hangUp = (): void => {
    this.ended = true;
    this.reader?.end('closed');
  };

  private readonly hear = (chunk: string): void => {
    this.heard++;
    for (const [index, outer] of chunk.split(pasteStart).entries()) {
      if (index > 0) this.pasting = true;
      for (const [inner, text] of outer.split(pasteEnd).entries()) {
        if (inner > 0) this.pasting = false;
        this.ahead += text.replace(/\r\n?|\n/g, this.pasting ? lineBreak : '\r');
      }
    }
    this.ahead = this.ahead.slice(0, maxAheadLength);
    this.feed();
    if (!this.reader && chunk.includes(ctrlC) && this.ahead.includes(ctrlC)) this.interrupt();
  };

  /** Whoever stops the agent does not want their queued message to start it again. */
  interrupt(): void {
    this.ahead = '';
    this.aside = '';
    this.onInterrupt();
  }

  /** Gives the reader what has been typed, up to the end of one line. */
  private feed(): void {
    const { reader } = this;
    if (!reader) return;
    const length = this.ahead.indexOf('\r') + 1 || this.ahead.length;
    const keys = this.ahead.slice(0, length);
    this.ahead = this.ahead.slice(length);
    if (keys.endsWith('\r')) this.reader = undefined;
    reader.keys.write(keys);
  }

  read(prompt: string, { hidden, history, signal }: ReadOptions = {}): Promise<Line> {
    if (this.ended || signal?.aborted) return Promise.resolve('closed');
    const keys = new PassThrough();
    const editor = createInterface({
      input: keys,
      output: hidden ? undefined : process.stdout,
      terminal: true,
      prompt,
      history,
    });
    if (hidden) process.stdout.write(prompt);
    else editor.prompt();
    return new Promise((resolve) => {
      const close = (): void => end('closed');
      const end = (line: Line): void => {
        if (hidden || typeof line === 'string') process.stdout.write('\n');
        if (hidden && line === 'closed' && editor.line !== '') this.inSecret = true;
        this.reader = undefined;
        signal?.removeEventListener('abort', close);
        editor.removeAllListeners('line').off('close', close).close();
        resolve(line);
      };
      editor
        .on('line', (text) => end({ text }))
        .on('SIGINT', () => end('interrupted'))
        .on('close', close);
      // Suspending would hand the shell a terminal in raw mode.
      editor.on('SIGTSTP', () => undefined);
      signal?.addEventListener('abort', close);
      this.reader = { keys, end };
      this.feed();
    });
  }

  /** Reads the next message. Lines that were typed while the agent worked make one, up to any /command. */
  async readMessage(prompt: string, history: string[]): Promise<Line> {
    if (this.inSecret) {
      this.inSecret = false;
      this.ahead = '';
      await this.read('The passphrase is no longer needed. Press Enter to go on.', { hidden: true });
    }
    const lines = this.ahead.split('\r');
    const command = lines.findIndex((line) => line.startsWith('/'));
    const queued = lines.splice(0, command < 0 ? lines.length - 1 : command).filter(Boolean);
    this.ahead = [...(queued.length > 0 ? [queued.join(lineBreak)] : []), ...lines].join('\r');
    return this.read(prompt, { history });
  }

  /** Runs `question` with everything typed so far put aside, also what the terminal is still delivering. */
  async fresh<T>(signal: AbortSignal, question: () => Promise<T>): Promise<T> {
    for (let before = -1; (before !== this.heard || this.pasting) && !signal.aborted; ) {
      before = this.heard;
      await sleep(quietMs);
      // After a stall, timers run before waiting input is read.
      await new Promise(setImmediate);
    }
    this.aside = this.ahead;
    this.ahead = '';
    try {
      return await question();
    } finally {
      this.ahead = this.aside + this.ahead;
    }
  }
}
