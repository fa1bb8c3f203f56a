import { isatty } from 'node:tty';

/** Whether a person can be asked. Questions go to stderr, so that stdout holds only the result. */
export const canAsk = (): boolean => isatty(0) && isatty(2);

const frames = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const frameMs = 80;
const quietFrames = 3;

/** Shows a spinner on a terminal, if the work takes long enough to notice. */
export async function whileWaiting<T>(label: string, work: Promise<T>): Promise<T> {
  if (!isatty(2) || process.env.TERM === 'dumb') return work;
  let frame = 0;
  const timer = setInterval(() => {
    if (++frame <= quietFrames) return;
    const seconds = Math.floor((frame * frameMs) / 1000);
    process.stderr.write(`\r${frames[frame % frames.length]} ${label}…${seconds > 1 ? ` ${seconds} s` : ''}`);
  }, frameMs);
  try {
    return await work;
  } finally {
    clearInterval(timer);
    if (frame > quietFrames) process.stderr.write('\r\x1b[K');
  }
}
