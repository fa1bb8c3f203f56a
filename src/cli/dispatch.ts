import { failed, succeeded } from '../catalog/envelope.ts';
import { checkInput } from '../catalog/fields.ts';
import { connectionFromEnv } from '../client/connection.ts';
import { jsonLine } from '../client/json-line.ts';
import { type Command, nameOf, type Reply } from './command.ts';
import { parseArguments, wordPositions } from './parse.ts';
import { commands } from './table.ts';

interface Found {
  command?: Command;
  /** The words as typed, when they are no command. */
  words: string[];
  rest: string[];
}

function find(argv: string[]): Found {
  const positions = wordPositions(argv);
  const words = positions.map((at) => argv[at] as string);
  const isQuestion = !/^[a-z0-9-]+$/.test(words[0] ?? '');
  for (const count of isQuestion ? [0] : [2, 1]) {
    const command = commands.find((row) => row.words === words.slice(0, count).join(' '));
    if (command) return { command, words, rest: argv.filter((_, at) => !positions.slice(0, count).includes(at)) };
  }
  return { words, rest: argv };
}

const version = (): Reply => ({ ...succeeded('version', { version: LEASH_VERSION }), text: LEASH_VERSION });

/** Words that name no command may still ask for the version or for help. */
async function answerWords({ words, rest }: Found, has: (flag: string) => boolean): Promise<Reply> {
  if (words.length === 0 && ['--version', '-V', '-v'].some(has)) return version();
  const { help, noSuchCommand } = await import('./help.entry.ts');
  if (words[0] === 'help') return help(commands, rest.slice(rest.indexOf('help') + 1));
  if (has('--help') || has('-h') || words.length === 0) return help(commands, words);
  throw noSuchCommand(commands, words);
}

async function run(command: Command, rest: string[], json: boolean): Promise<Reply | undefined> {
  const { json: _, help, sandbox, passphrase_file, ...given } = parseArguments(command, rest);
  if (given.version) return version();
  if (help) return (await import('./help.entry.ts')).help(commands, command.words.split(' '));
  return command.run({
    name: nameOf(command),
    // The keeper checks an agent's input itself, so that every surface gets one verdict and it is recorded.
    input: (command.group === 'agent' ? given : checkInput(command.fields, given)) as never,
    json,
    connection: connectionFromEnv({ sandbox: sandbox === true }),
    passphraseFile: passphrase_file as string | undefined,
  });
}

/** A reader that has seen enough, such as `head`, is no fault. A full disk is. */
function stopWriting({ code }: NodeJS.ErrnoException): void {
  if (code !== 'EPIPE') {
    process.stderr.write(`Error: The output could not be written (${code}).\n`);
    process.exitCode = 1;
  }
  process.exit();
}

/** Runs one command line, prints its reply and sets the exit code. */
export async function dispatch(argv: string[]): Promise<void> {
  const options = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv;
  const has = (flag: string): boolean => options.includes(flag);
  const json = has('--json') || process.env.LEASH_JSON === '1' || process.env.LEASH_JSON === 'true';
  process.stdout.on('error', stopWriting);
  const found = find(argv);
  const name = found.command ? nameOf(found.command) : 'leash';
  const answer = found.command ? run(found.command, found.rest, json) : answerWords(found, has);
  const reply: Reply | undefined = await answer.catch((thrown) => failed(name, thrown));
  if (!reply) return;
  process.exitCode = reply.ok ? 0 : 1;
  if (json) process.stdout.write(jsonLine({ ...reply, text: undefined }));
  else await (await import('./show/show.entry.ts')).show(reply, found.command, has('--sandbox'));
}
