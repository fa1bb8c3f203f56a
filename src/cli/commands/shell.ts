import { succeeded } from '../../catalog/envelope.ts';
import { type Command, command } from '../command.ts';

/** Takes the table as a function, since these commands are themselves in it. */
export const shellCommands = (table: () => readonly Command[]): Command[] => [
  command({
    words: 'completions',
    group: 'surface',
    summary: 'Print tab completions for a shell.',
    fields: {
      shell: {
        type: 'text',
        positional: true,
        required: true,
        description: 'The shell.',
        choices: ['bash', 'zsh', 'fish'],
      },
    },
    examples: [
      'completions bash >> ~/.bash_completion',
      'completions zsh > ~/.zfunc/_leash',
      'completions fish > ~/.config/fish/completions/leash.fish',
    ],
    async run({ name, input }) {
      const script = (await import('../help.entry.ts')).completions(table(), input.shell);
      return { ...succeeded(name, { script }), text: script };
    },
  }),
];
