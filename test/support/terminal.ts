import { spawn } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';

// Node cannot open a pseudo-terminal, so Python relays one. The program ends when our end of the pipe closes.
const relay = `
import fcntl, os, pty, select, struct, sys, termios
pid, terminal = pty.fork()
if pid == 0:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack('HHHH', 50, int(sys.argv[1]), 0, 0))
    os.execvp(sys.argv[2], sys.argv[2:])
while True:
    source = select.select([terminal, 0], [], [])[0][0]
    try:
        data = os.read(source, 65536)
    except OSError:
        break
    if not data:
        break
    os.write(1 if source == terminal else terminal, data)
if source == 0:
    os.close(terminal)
code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
sys.exit(code if code >= 0 else 128 - code)
`;

export interface Terminal {
  /** Everything shown so far, without escape sequences or carriage returns. */
  text(): string;
  /** The same, exactly as written. */
  raw(): string;
  /** Waits for text after the previous match, and returns what was shown up to the end of it. */
  waitFor(wanted: string | RegExp, timeoutMs?: number): Promise<string>;
  /** Sends keys as they are: `\r` is Enter and `\x03` is Ctrl-C. */
  type(keys: string): void;
  /** Waits for a question, then types a line. */
  answer(question: string | RegExp, line: string): Promise<void>;
  /** The exit code; 128 plus the signal's number if one ended it. */
  exited: Promise<number>;
  /** Hangs up, as closing the window does. */
  close(): Promise<number>;
}

/** Runs a program on a real pseudo-terminal. `env` is its whole environment, apart from PATH and TERM. */
export function openTerminal(
  command: string[],
  options: { env?: NodeJS.ProcessEnv; cwd?: string; columns?: number } = {},
): Terminal {
  const child = spawn('python3', ['-ISc', relay, `${options.columns ?? 200}`, ...command], {
    env: { PATH: process.env.PATH, TERM: 'xterm-256color', ...options.env },
    cwd: options.cwd,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  let raw = '';
  let read = 0;
  let ended = false;
  child.stdin.on('error', () => {});
  child.stdout.setEncoding('utf8').on('data', (chunk) => {
    raw += chunk;
  });
  const exited = new Promise<number>((resolve, reject) => {
    child.once('error', reject).once('close', (code) => {
      ended = true;
      resolve(code ?? 1);
    });
  });
  const text = () => stripVTControlCharacters(raw).replaceAll('\r', '');
  const type = (keys: string) => void child.stdin.write(keys);

  async function waitFor(wanted: string | RegExp, timeoutMs = 30_000): Promise<string> {
    for (const deadline = Date.now() + timeoutMs; ; await new Promise((resolve) => setTimeout(resolve, 10))) {
      const unread = text().slice(read);
      const found = typeof wanted === 'string' ? { index: unread.indexOf(wanted), 0: wanted } : wanted.exec(unread);
      if (found && found.index >= 0) {
        const shown = unread.slice(0, found.index + found[0].length);
        read += shown.length;
        return shown;
      }
      if (ended || Date.now() > deadline) throw new Error(`The terminal never showed ${wanted}. It shows:\n${text()}`);
    }
  }

  return {
    text,
    raw: () => raw,
    waitFor,
    type,
    answer: (question, line) => waitFor(question).then(() => type(`${line}\r`)),
    exited,
    close() {
      child.stdin.end();
      return exited;
    },
  };
}
