import type { Field } from '../catalog/fields.ts';
import { type Command, globalFields, optionOf } from './command.ts';

/** For the words typed so far, what may come next. Longer prefixes come first. */
function choicesByPrefix(commands: readonly Command[]): [prefix: string, choices: string[]][] {
  const next = new Map<string, Set<string>>();
  const offer = (prefix: string, ...choices: string[]): void => {
    next.set(prefix, new Set([...(next.get(prefix) ?? []), ...choices]));
  };
  for (const { words, fields } of commands) {
    const [first = '', second] = words.split(' ');
    if (first) offer('', first);
    if (second) offer(first, second);
    for (const [name, field] of Object.entries<Field>({ ...fields, ...globalFields })) {
      offer(words, ...(field.positional ? (field.choices ?? []) : [optionOf(name, field)]));
      if (!field.positional && field.choices) offer(optionOf(name, field), ...field.choices);
    }
  }
  return [...next]
    .map(([prefix, choices]): [string, string[]] => [prefix, [...choices]])
    .sort(([a], [b]) => b.length - a.length);
}

/** The arms of a `case` on "PREVIOUS:FIRST SECOND ": an option's values, else what follows the command's words. */
function arms(commands: readonly Command[], arm: (pattern: string, choices: string) => string): string {
  const all = choicesByPrefix(commands);
  const values = all.filter(([prefix]) => prefix.startsWith('--'));
  const words = all.filter(([prefix]) => !prefix.startsWith('--'));
  return [
    ...values.map(([option, choices]) => arm(`${option}:*`, choices.join(' '))),
    ...words.map(([prefix, choices]) => arm(prefix ? `*:${prefix} *` : '*:', choices.join(' '))),
  ].join('\n');
}

const shellArm = (pattern: string, choices: string): string =>
  `    ${pattern.replaceAll(' ', '\\ ')}) choices='${choices}' ;;`;

/** Sets `choices` from `before`, the words to the left of the cursor. The same text runs in bash and zsh. */
const shellLookup = (commands: readonly Command[]): string => `  local word previous='' typed='' choices=''
  for word in "\${before[@]}"; do
    case "$previous:$word" in
      --chain:* | --account:* | --passphrase-file:* | *:-*) ;;
      *) typed="$typed$word " ;;
    esac
    previous=$word
  done
  case "$previous:$typed" in
${arms(commands, shellArm)}
  esac`;

const scripts = {
  bash: (commands: readonly Command[]): string => `_leash() {
  local before=("\${COMP_WORDS[@]:1:COMP_CWORD-1}") current=\${COMP_WORDS[COMP_CWORD]}
${shellLookup(commands)}
  COMPREPLY=($(compgen -W "$choices" -- "$current"))
  [[ $current == -* ]] || COMPREPLY=($(compgen -W "\${COMPREPLY[*]}" -X '-*'))
}
complete -o default -F _leash leash`,

  zsh: (commands: readonly Command[]): string => `#compdef leash
_leash() {
  local -a before=(\${words[2,CURRENT-1]})
${shellLookup(commands)}
  local -a offered=(\${=choices})
  [[ $PREFIX == -* ]] || offered=(\${offered:#-*})
  compadd -a offered || _files
}
if [[ $funcstack[1] == _leash ]]; then _leash "$@"; else compdef _leash leash; fi`,

  fish: (commands: readonly Command[]): string => `function __leash_choices
  set -l previous ''
  set -l typed ''
  for word in (commandline -opc)[2..]
    string match -qr -- '^(--chain|--account|--passphrase-file):|^[^:]*:-' "$previous:$word"; or set typed "$typed$word "
    set previous $word
  end
  set -l choices
  switch "$previous:$typed"
${arms(commands, (pattern, choices) => `    case '${pattern}'; set choices ${choices}`)}
  end
  string match -q -- '-*' (commandline -ct); or set choices (string match -v -- '-*' $choices)
  string join \\n -- $choices
end
complete -c leash -f -a '(__leash_choices)'
complete -c leash -F -n 'test -z "$(__leash_choices)"'`,
};

export const completions = (commands: readonly Command[], shell: keyof typeof scripts): string =>
  scripts[shell](commands);
