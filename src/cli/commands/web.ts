import { type Command, command } from '../command.ts';

export const webCommands: Command[] = [
  command({
    words: 'web',
    group: 'surface',
    summary: "Open the owner's console, and the same conversation, in a browser. Run it again for a fresh link.",
    fields: {},
    examples: ['web', 'web --sandbox'],
    run: async (context) => (await import('../first-run/web-command.entry.ts')).web(context),
  }),
];
