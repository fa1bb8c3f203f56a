import type { TurnOptions } from '../events.ts';
import { askOn, type Owner } from './asking.ts';
import type { Keyboard } from './keyboard.ts';
import type { Screen } from './screen.ts';

const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Runs one turn on a terminal, or with no keyboard or screen, for a script. Ctrl-C and the signals stop it in good
 * order, so that a payment under way is answered and one that waits for approval is ended.
 */
export async function attend<T>(
  { keyboard, screen, owner = {} }: { keyboard?: Keyboard; screen?: Screen; owner?: Owner },
  work: (options: TurnOptions) => Promise<T>,
): Promise<T> {
  const turn = new AbortController();
  const stop = (): void => turn.abort();
  const onSignal = (signal: NodeJS.Signals): void => {
    stop();
    if (signal !== 'SIGINT') keyboard?.hangUp();
  };
  for (const signal of signals) process.once(signal, onSignal);
  if (keyboard) keyboard.onInterrupt = stop;
  screen?.working(true);
  try {
    return await work({
      onEvent: screen?.show,
      ask: keyboard && screen && askOn({ keyboard, screen, owner }),
      signal: turn.signal,
    });
  } finally {
    screen?.working(false);
    for (const signal of signals) process.off(signal, onSignal);
  }
}
