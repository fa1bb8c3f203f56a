import { join, resolve } from 'node:path';
import { failed, succeeded } from '../catalog/envelope.ts';
import { invalid } from '../money/errors.ts';
import type { ClientName } from '../setup/connect/clients.ts';
import { connectClient, serverName } from '../setup/connect/connect.ts';
import { checkHarnessProfile } from '../setup/connect/harness-check.ts';
import { installService } from '../setup/service.ts';
import type { Context, Reply } from './command.ts';
import { parseListen } from './owner/keeper.ts';
import { readPassphrase } from './passphrase.ts';
import { forSandbox, render } from './show/show.entry.ts';
import { done, paint, warnings } from './show/style.ts';
import { wrap } from './show/wrap.ts';

export { skillText } from '../catalog/skill.ts';

const program = join(__dirname, 'leash.cjs');

const steps = (title: string, lines: string[]): string[] => [
  '',
  paint('bold', title),
  ...lines.map((line) => `  ${line}`),
];

export async function connect(
  context: Context<{ client: ClientName; agent?: string; file?: string; write?: boolean; rotate?: boolean }>,
): Promise<Reply> {
  const askPassphrase = (): Promise<string> => readPassphrase(context, 'Passphrase, to pair the agent: ');
  const data = await connectClient(context.connection, { ...context.input, program, askPassphrase });
  // Only the sentences are wrapped: a configuration must stay as it is.
  const prose = (line: string): string =>
    wrap(context.connection.sandbox ? forSandbox(line) : line, process.stdout.columns);
  const lines = [
    prose(done(`${data.paired ? 'Paired' : 'Already paired:'} ${data.agent}. Its token is in ${data.token_file}.`)),
    ...data.files.flatMap(({ path, config, written }) =>
      written ? [done(`Wrote ${path}.`)] : ['', paint('bold', `Put this in ${path}, or add --write:`), config],
    ),
    ...[
      ...steps('Next', data.next),
      '',
      `${paint('bold', `Protection level ${data.level} with ${data.client}.`)} ${data.protection}`,
      ...warnings(data.warnings),
    ].map(prose),
  ];
  return { ...succeeded(context.name, data), text: lines.join('\n') };
}

export async function service(
  context: Context<{
    listen?: string;
    tls_cert?: string;
    tls_key?: string;
    manager?: 'systemd' | 'launchd';
    dir?: string;
  }>,
): Promise<Reply> {
  const { listen, dir, manager = process.platform === 'darwin' ? 'launchd' : 'systemd' } = context.input;
  // What `unlock` would refuse is refused now, not in a restart loop.
  const files = parseListen(context.input)?.tls;
  const tls = files ? ['--tls-cert', resolve(files.cert), '--tls-key', resolve(files.key)] : [];
  const data = await installService({
    home: context.connection.home,
    program,
    manager,
    dir,
    unlockArguments: listen ? ['--listen', listen, ...tls] : [],
    askPassphrase: () => readPassphrase(context, 'Passphrase, to store for the service: '),
  });
  const lines = [
    done(`Wrote ${data.unit}, which runs the keeper as ${data.user}.`),
    done(`Wrote the passphrase to ${data.passphrase_file}, which only ${data.user} can read.`),
    ...steps('Stop a running keeper with `leash lock`, then start the service:', data.commands),
    '',
    ...warnings(data.warnings),
  ];
  return { ...succeeded(context.name, data), text: lines.join('\n') };
}

export function verifyHarness({ name, connection }: Context): Reply {
  const checks = checkHarnessProfile(serverName(connection), program);
  const wrong = checks.filter(({ status }) => status === 'fail').map((check) => check.name);
  const verdict =
    wrong.length > 0
      ? `Not as decided: ${wrong.join(', ')}.`
      : 'In this profile the model reaches the wallet and nothing else.';
  const text = [render('doctor', { checks }), '', verdict].join('\n');
  if (wrong.length === 0) return { ...succeeded(name, { checks }), text };
  return { ...failed(name, invalid('profile-not-money-only', verdict, { checks })), text };
}
