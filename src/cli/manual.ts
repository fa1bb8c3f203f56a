import type { Fields } from '../catalog/fields.ts';
import { deliveryFields } from '../catalog/operations.ts';
import { errorCodes } from '../money/errors.ts';
import { type Command, globalFields } from './command.ts';
import { writeFields } from './commands/agent.ts';
import { explanation, spelling, synopsis } from './usage.ts';

const sharedByWrites = { ...deliveryFields, ...writeFields };

const cell = (text: string): string => text.replaceAll('|', '\\|');

function table(heading: string[], rows: string[][]): string {
  return [heading, heading.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n');
}

const fieldTable = (fields: Fields): string =>
  table(
    ['Input', 'Meaning'],
    Object.entries(fields).map(([name, field]) => [`\`${spelling(name, field)}\``, explanation(field)]),
  );

function entry(command: Command): string {
  const isWrite = 'broadcast' in command.fields;
  const own = Object.entries(command.fields).filter(([name]) => !(isWrite && name in sharedByWrites));
  return [
    `### ${`leash ${synopsis(command)}`.trim()}`,
    command.summary + (isWrite ? ' It is a [write](#writes).' : ''),
    ...(own.length > 0 ? [fieldTable(Object.fromEntries(own))] : []),
    ['```sh', ...command.examples.map((example) => `leash ${example}`.trim()), '```'].join('\n'),
  ].join('\n\n');
}

/** The text of docs/commands.md. */
export function manual(commands: readonly Command[]): string {
  const group = (name: Command['group']): string =>
    commands
      .filter((command) => command.group === name)
      .map(entry)
      .join('\n\n');
  return `# Commands and errors

<!-- Made from the command table by \`node scripts/commands-doc.mjs\`. Edit src/cli/manual.ts, not this file. -->

\`leash --help\` lists the commands, and \`leash COMMAND --help\` gives the same facts as this page.

## Everywhere

${fieldTable(globalFields)}

${table(
  ['Variable', 'Meaning'],
  [
    ['`LEASH_HOME`', 'Where the wallet lives; default `~/.leash`. The sandbox is `sandbox/` inside it.'],
    ['`LEASH_JSON=1`, `LEASH_SANDBOX=1`', 'The same as `--json` and `--sandbox`.'],
    ['`LEASH_TOKEN`, `LEASH_TOKEN_FILE`', "A paired agent's token."],
    ['`LEASH_URL`', 'A keeper somewhere else. Owner commands never use it.'],
    ['`NO_COLOR`', 'No colour on a terminal either.'],
  ],
)}

The exit code is 0 exactly when the reply's \`ok\` is true, which includes a payment that is still \`pending\`. Results go to stdout; questions, warnings and errors go to stderr. An unknown or repeated option and an extra argument are errors.

## Writes

A write is a preview until \`--broadcast\`.

${fieldTable(sharedByWrites)}

Off a terminal, \`--broadcast\` needs \`--yes\` and \`--request-id\`. On a terminal it shows the preview, asks, and makes and prints a request id if none was given. After a yes it previews again, and asks again if the payee differs, the amount is higher (for \`--max\`, by over 0.1%), the fee is above the most that was shown, or the health factor is over 1% lower. A swap's slippage is narrowed to keep the minimum that was shown, and an x402 price is capped at the one shown.

On a terminal, \`payment wait\` waits up to ten minutes unless \`--wait\` is given.

## Agent commands

${group('agent')}

## Owner commands

Whatever loosens a limit or shows a secret takes the passphrase, on a terminal or from \`--passphrase-file\`. A command that changes the policy first shows what it loosens and tightens; an empty passphrase or Ctrl-C declines, and the audit log notes it. With \`--sandbox\` the sandbox's own passphrase file is used.

${group('owner')}

## Other commands

The sandbox is an ordinary wallet on a local chain with the real Uniswap V3 and Aave V3 contracts. It starts with 100 ETH, 10,000 USDC, the contacts \`alice\` and \`bob\`, and an applied policy. \`sandbox up --json\` gives its \`home\`, \`rpc_url\`, \`address\`, \`passphrase_file\`, \`tokens\` and \`contracts\`. The chain is saved by \`down\` and every 30 seconds; if a crash has set it back behind the ledger, use \`sandbox reset\`.

${group('surface')}

## Errors

With \`--json\` a failure has \`error\` (one of these), \`reason\` (a stable slug) and \`message\` (the cause and the remedy), and sometimes \`data.suggested_command\`.

${table(
  ['`error`', 'What it asks of the caller'],
  Object.entries(errorCodes).map(([code, meaning]) => [`\`${code}\``, meaning]),
)}
`;
}
