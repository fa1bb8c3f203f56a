import type { Command } from '../command.ts';

const summaries = {
  demo: 'Watch an agent pay, swap, borrow and be refused, on a throw-away local chain.',
  up: 'Start a local chain and an unlocked wallet with play money.',
  down: 'Stop the sandbox, and keep it for next time.',
  reset: 'Throw the sandbox away and start a new one.',
};

export const sandboxCommands: Command[] = Object.entries(summaries).map(([word, summary]) => ({
  words: `sandbox ${word}`,
  group: 'surface',
  summary,
  fields: {},
  examples: word === 'up' ? ['sandbox up', 'sandbox up --json'] : [`sandbox ${word}`],
  run: async (context) => (await import('../sandbox/sandbox-command.entry.ts')).runSandbox(context),
}));
