import { existsSync, statSync } from 'node:fs';
import { failed, succeeded } from '../../catalog/envelope.ts';
import type { Check } from '../../catalog/owner-results.ts';
import { homeFiles } from '../../catalog/wire.ts';
import { hello } from '../../client/agent.ts';
import { dataOf } from '../../client/owner.ts';
import { LeashError, toFailure } from '../../money/errors.ts';
import type { Context } from '../command.ts';
import { render } from '../show/show.entry.ts';
import { otherVersion, restart } from './keeper.ts';
import { type Flow, localHello, serve } from './serve.ts';

type Report = { level: number | null; checks: Check[] };

const ok = (name: string, detail: string): Check => ({ name, status: 'ok', detail });
const fail = (name: string, detail: string, fix?: string): Check => ({ name, status: 'fail', detail, fix });

async function policyFileCheck(home: string): Promise<Check> {
  const { checkPolicy } = await import('../../setup/setup.entry.ts');
  try {
    return ok('policy', `${checkPolicy({ home }).file} can be read.`);
  } catch (thrown) {
    return fail('policy', toFailure(thrown).message, 'Run `leash policy edit`.');
  }
}

/** What can be seen from outside, with no keeper to ask. */
async function lockedChecks({ connection }: Context): Promise<Check[]> {
  const { home, vault, ledger } = homeFiles(connection.home);
  const start = connection.sandbox ? 'leash sandbox up' : 'leash unlock';
  if (!existsSync(vault)) {
    return [fail('wallet', `There is none in ${home}.`, `Run \`${connection.sandbox ? start : 'leash init'}\`.`)];
  }
  const open = [home, vault].filter((path) => statSync(path).mode & 0o077);
  const locked = 'The wallet is locked: nothing is paid or watched, and `aave protect` protects nothing.';
  return [
    fail('keeper', locked, `Run \`${start}\`; then this also checks endpoints, clock and backup.`),
    open.length > 0
      ? fail('permissions', 'Other users can reach the wallet’s files.', `chmod go-rwx ${open.join(' ')}`)
      : ok('permissions', `Only you can read ${home}.`),
    existsSync(ledger)
      ? ok('ledger', 'It is there; unlocking checks it.')
      : fail('ledger', 'It is missing, so the wallet will unlock frozen.', 'Put it back, or see `leash unfreeze`.'),
    await policyFileCheck(home),
  ];
}

/** An agent's machine has only LEASH_URL and a token to check. */
async function remoteCheck({ connection }: Context): Promise<Check> {
  const reply = await hello(connection);
  if (!reply.ok) return fail('keeper', reply.message);
  return ok('keeper', `Version ${reply.data.version} answers at LEASH_URL, and knows you as ${reply.data.agent}.`);
}

async function examine(context: Context): Promise<Report> {
  const running = await localHello(context);
  if (!running.ok && running.error === 'vault_error') {
    return { level: null, checks: context.connection.url ? [await remoteCheck(context)] : await lockedChecks(context) };
  }
  const report = dataOf(await serve(context, 'doctor', {}));
  if (!running.ok || running.data.version === LEASH_VERSION) return report;
  return { ...report, checks: [fail('version', otherVersion(running.data.version), restart), ...report.checks] };
}

export const doctor: Flow = async (context) => {
  const report = await examine(context);
  const text = render('doctor', report);
  const faults = report.checks.filter(({ status }) => status === 'fail');
  if (faults.length === 0) return { ...succeeded('doctor', report), text };
  const message = faults.map(({ name, detail, fix = '' }) => `${name}: ${detail} ${fix}`.trim()).join(' ');
  return { ...failed('doctor', new LeashError('vault_error', 'check-failed', message, report)), text };
};
