import type { Field, Fields } from '../catalog/fields.ts';
import { account, chain } from '../catalog/operations.ts';
import { invalid } from '../money/errors.ts';
import { didYouMean, lookUp, quoted } from '../money/text.ts';
import { type Command, globalFields, optionOf } from './command.ts';

const shortOptions = { '-h': '--help', '-V': '--version', '-v': '--version', '-y': '--yes' };
const takeValueAnywhere = ['--chain', '--account', '--passphrase-file'];

/** `-1` is a wrong amount and `-` is stdin; neither is an option. */
const isOption = (argument: string): boolean => /^-(-|[a-zA-Z]+$)/.test(argument);

/** Where the first two words are, among options that may come before or between them. */
export function wordPositions(argv: readonly string[]): number[] {
  const positions: number[] = [];
  for (let at = 0; at < argv.length && positions.length < 2 && argv[at] !== '--'; at++) {
    const argument = argv[at] as string;
    if (!isOption(argument)) positions.push(at);
    else if (takeValueAnywhere.includes(argument)) at++;
  }
  return positions;
}

/** Anything but digits stays text, so that the check of the field can say what is wrong with it. */
const valueFor = (field: Field, text: string): unknown =>
  field.type === 'integer' && /^\d+$/.test(text) ? Number(text) : text;

function readOptions(fields: Fields, argv: readonly string[]): { values: Record<string, unknown>; rest: string[] } {
  const options = new Map(
    Object.entries(fields)
      .filter(([, field]) => !field.positional)
      .map(([name, field]) => [optionOf(name, field), { name, field }]),
  );
  const values: Record<string, unknown> = {};
  const rest: string[] = [];
  for (let at = 0; at < argv.length; at++) {
    const argument = argv[at] as string;
    if (argument === '--') return { values, rest: [...rest, ...argv.slice(at + 1)] };
    if (!isOption(argument)) {
      rest.push(argument);
      continue;
    }
    const [typed = '', attached] = argument.split(/=(.*)/s);
    const option = lookUp(shortOptions, typed) ?? typed;
    const known = options.get(option);
    if (!known) {
      throw invalid('unknown-option', `There is no option ${quoted(typed)}.${didYouMean(typed, [...options.keys()])}`);
    }
    const { name, field } = known;
    if (name in values && field.type !== 'list') throw invalid('repeated-option', `${option} is given twice.`);
    if (field.type === 'flag') {
      if (attached !== undefined) throw invalid('unexpected-value', `${option} takes no value.`);
      values[name] = true;
      continue;
    }
    const text = attached ?? (argv[at + 1]?.startsWith('--') ? undefined : argv[++at]);
    if (text === undefined) throw invalid('missing-value', `${option} needs a value.`);
    values[name] = field.type === 'list' ? [...((values[name] as string[]) ?? []), text] : valueFor(field, text);
  }
  return { values, rest };
}

function extraArgument({ group, fields }: Command, extra: string): Error {
  // What an owner types in the wrong place may be a key.
  const mayEcho = group === 'agent' && !Object.values(fields).some((field) => field.secret);
  const isToken = mayEcho && fields.token && !fields.token.positional && /^[a-z][\w.]{1,11}$/i.test(extra);
  const advice = isToken ? `For a token, write --token ${extra}.` : 'Put quotes around text that has spaces.';
  return invalid('extra-argument', `There is one argument too many${mayEcho ? `: ${quoted(extra)}` : ''}. ${advice}`);
}

/** Reads the command line, less the command's words, into the command's fields and the global ones. */
export function parseArguments(command: Command, argv: readonly string[]): Record<string, unknown> {
  // A script may pass these to every agent command. An owner's command must not seem narrower than it is.
  const tolerated: Fields = command.group === 'agent' ? { chain, account } : {};
  const { values, rest } = readOptions({ ...globalFields, ...tolerated, ...command.fields }, argv);
  for (const name of Object.keys(tolerated)) if (!(name in command.fields)) delete values[name];
  for (const [name, field] of Object.entries(command.fields)) {
    const text = field.positional ? rest.shift() : undefined;
    if (text !== undefined) values[name] = valueFor(field, text);
  }
  if (rest[0] !== undefined) throw extraArgument(command, rest[0]);
  return values;
}
