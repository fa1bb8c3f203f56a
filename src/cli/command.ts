import type { Envelope } from '../catalog/envelope.ts';
import type { Fields, InputOf } from '../catalog/fields.ts';
import type { Connection } from '../client/connection.ts';

export interface Context<Input = Record<string, unknown>> {
  /** The command's words joined by `_`, as `succeeded` and `failed` take it. */
  name: string;
  input: Input;
  json: boolean;
  connection: Connection;
  passphraseFile?: string;
}

/** With `text`, people see that in place of the data; it is printed as it is, and left out of `--json`. */
export type Reply = Envelope & { text?: string };

/** One row of the table that parsing, help, suggestions, completions and docs/commands.md are made from. */
export interface Command<F extends Fields = Fields> {
  /** `policy apply`. The command with no words gets bare `leash`, and `leash "a question"` as its argument. */
  words: string;
  group: 'agent' | 'owner' | 'surface';
  summary: string;
  fields: F;
  /** Without the leading `leash`. */
  examples: readonly string[];
  /**
   * Every command's start-up pays for the table, so load the work with `await import('…entry.ts')`.
   * The reply, or a thrown `LeashError`, is printed and sets the exit code. Return nothing to do both yourself.
   */
  run(context: Context<InputOf<F>>): Promise<Reply | undefined>;
}

/** Gives `run` the types of its own fields. */
export const command = <const F extends Fields>(row: Command<F>): Command => row as unknown as Command;

export const nameOf = ({ words }: Pick<Command, 'words'>): string => words.replace(' ', '_') || 'leash';

export const optionOf = (name: string, field: Fields[string]): string =>
  `--${field.option ?? name.replaceAll('_', '-')}`;

/** Options that every command takes. */
export const globalFields = {
  json: { type: 'flag', description: 'One line of JSON on stdout, and nothing else there.' },
  sandbox: { type: 'flag', description: 'Use the sandbox wallet.' },
  passphrase_file: { type: 'text', description: "Read the owner's passphrase from this file, and ask nothing." },
  help: { type: 'flag', description: 'Show how to use a command.' },
  version: { type: 'flag', description: 'Show the version.' },
} as const satisfies Fields;
