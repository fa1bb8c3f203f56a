import { succeeded } from '../catalog/envelope.ts';
import type { Fields } from '../catalog/fields.ts';
import { invalid, type LeashError } from '../money/errors.ts';
import { lookUp, nearest, quoted } from '../money/text.ts';
import { type Command, globalFields, type Reply } from './command.ts';
import { paint } from './show/style.ts';
import { explanation, spelling, synopsis } from './usage.ts';

export { completions } from './completions.ts';

const groupTitles = { surface: 'Ways in', agent: 'For an agent, or anyone', owner: 'For the owner' };

/** What people type when they know another wallet. */
const otherNames = {
  pay: 'send',
  transfer: 'send',
  status: 'doctor',
  start: 'unlock',
  stop: 'lock',
  limits: 'policy show',
  contacts: 'book list',
  deposit: 'address',
  receive: 'address',
  version: '--version',
};

function section(title: string, rows: [string, string][]): string[] {
  const width = Math.max(...rows.map(([left]) => left.length));
  const lines = rows.map(([left, right]) => `  ${paint('cyan', left.padEnd(width))}  ${right}`);
  return rows.length > 0 ? ['', paint('bold', title), ...lines] : [];
}

const fieldRows = (fields: Fields): [string, string][] =>
  Object.entries(fields).map(([name, field]) => [spelling(name, field), explanation(field)]);

const startingWith = (commands: readonly Command[], word?: string): Command[] =>
  commands.filter(({ words }) => words.startsWith(`${word} `));

/** The owner's many commands share a line for each first word, so that the overview stays short. */
function overviewRows(commands: Command[]): [string, string][] {
  const firstWords = [...new Set(commands.map(({ words }) => words.split(' ')[0]))];
  return firstWords.flatMap((first): [string, string][] => {
    const family = commands.filter(({ words }) => words.split(' ')[0] === first);
    if (family.length > 1 && family[0]?.group === 'owner') {
      return [[`${first} …`, family.map(({ words }) => words.split(' ')[1]).join(', ')]];
    }
    return family.map((row) => [row.words || '[QUESTION]', row.summary.replace(/\. .*/, '.')]);
  });
}

function overview(commands: readonly Command[]): string[] {
  return [
    `Leash ${LEASH_VERSION}: a wallet for AI agents. The owner sets the limits; the agent cannot widen them.`,
    ...Object.entries(groupTitles).flatMap(([group, title]) =>
      section(title, overviewRows(commands.filter((row) => row.group === group))),
    ),
    ...section('Everywhere', fieldRows(globalFields)),
    ...section('Examples', [
      ['leash sandbox demo', 'See it work, on a local chain with play money.'],
      ['leash init', 'Make a wallet.'],
      ['leash send --help', "A command's options and examples."],
    ]),
  ];
}

function commandHelp(command: Command): string[] {
  const fields = Object.entries(command.fields);
  const only = (positional: boolean): Fields =>
    Object.fromEntries(fields.filter(([, field]) => Boolean(field.positional) === positional));
  const { json, sandbox, passphrase_file } = globalFields;
  const owners = (command.group === 'owner' || 'policy_bypass' in command.fields) && { passphrase_file };
  return [
    `${paint('bold', 'Usage:')} leash ${synopsis(command)} [options]`,
    '',
    command.summary,
    ...section('Arguments', fieldRows(only(true))),
    ...section('Options', fieldRows({ ...only(false), ...owners, json, sandbox })),
    '',
    paint('bold', 'Examples'),
    ...command.examples.map((example) => `  leash ${example}`),
  ];
}

/** Help for a command, for those that share a first word, or for all. */
export function help(commands: readonly Command[], typed: string[]): Reply {
  const words = typed.filter((word) => word && !word.startsWith('-'));
  const command = commands.find((row) => row.words && row.words === words.join(' '));
  const family = startingWith(commands, words.join(' '));
  if (words.length > 0 && !command && family.length === 0) throw noSuchCommand(commands, words);
  const related = section(
    'Commands',
    family.map((row) => [synopsis(row), row.summary]),
  );
  const lines = words.length === 0 ? overview(commands) : [...(command ? commandHelp(command) : []), ...related];
  const text = lines.join('\n').trimStart();
  return { ...succeeded('help', { help: text }), text };
}

function guess(commands: readonly Command[], [first = '', second]: string[]): string | undefined {
  const all = commands.map(({ words }) => words).filter(Boolean);
  const bySecondWord = all.filter((words) => words.endsWith(` ${first}`));
  const family = nearest(first, [...new Set(all.map((words) => words.split(' ')[0] as string))]);
  const members = startingWith(commands, family).map(({ words }) => words.split(' ')[1] as string);
  const member = second && nearest(second, members);
  if (family === first) return member ? `${family} ${member}` : undefined;
  return (
    lookUp(otherNames, first) ??
    all.find((words) => words === `${second} ${first}` || words === first.replace('-', ' ')) ??
    (bySecondWord.length === 1 ? bySecondWord[0] : undefined) ??
    (member ? `${family} ${member}` : family)
  );
}

export function noSuchCommand(commands: readonly Command[], words: string[]): LeashError {
  const members = startingWith(commands, words[0]).map((row) => row.words.split(' ')[1]);
  const choices = members.length > 0 ? `\`leash ${words[0]}\` takes one of: ${members.join(', ')}.` : undefined;
  if (choices && words.length === 1) return invalid('missing-command', choices);
  const meant = guess(commands, words);
  const typed = quoted(choices ? words.join(' ') : (words[0] ?? ''), 32);
  const advice = meant ? `Did you mean \`leash ${meant}\`?` : (choices ?? '`leash --help` lists them.');
  const asQuestion =
    !meant && !choices && words.length > 1 ? ' To ask the agent, put the whole question in quotes.' : '';
  return invalid('unknown-command', `There is no command ${typed}. ${advice}${asQuestion}`);
}
