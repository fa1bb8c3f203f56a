import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Check } from '../../catalog/owner-results.ts';
import { invalid } from '../../money/errors.ts';
import { inert, lookUp } from '../../money/text.ts';
import { harnessHome, parseHarnessYaml } from './harness.ts';
import { keptRows, pinnedConfig, rowsOff, walletRow } from './harness-rows.ts';

interface Row {
  id?: unknown;
  name?: unknown;
  disabled?: unknown;
  config?: Record<string, unknown>;
}

const dumpWithinMs = 60_000;
const connect = 'Run `leash connect deepseek-harness --write`';
const rewrite = `${connect}, and look for a cordis.patch.yml in DSH_HOME that undoes it.`;

/** What is wrong with a row, if anything. `program` is the path of this program. */
function faultOf({ id, name, disabled, config }: Row, program: string): string | undefined {
  if (rowsOff.includes(String(id))) return disabled === true ? undefined : 'It is on, or can be, and must be off.';
  const isWallet = id === walletRow.id;
  const kept = lookUp(keptRows, String(id));
  if (!kept && !isWallet) return `Nobody has decided on this row (${inert(String(name))}).`;
  if (name !== (isWallet ? walletRow.name : `@deepseek-ai/${kept}`)) return `It loads ${inert(String(name))} instead.`;
  const pinned = isWallet ? { transport: 'stdio' } : lookUp(pinnedConfig, String(id));
  if (pinned && disabled) return 'It is off, or can be, and must be on.';
  const wrong = Object.entries(pinned ?? {}).find(([key, value]) => !isDeepStrictEqual(config?.[key], value));
  if (wrong) return `Its ${wrong[0]} must be fixed at ${JSON.stringify(wrong[1])}.`;
  const startsUs = Array.isArray(config?.args) && config.args[0] === program && config.args[1] === 'mcp';
  return isWallet && !startsUs ? 'It starts something other than this `leash mcp`.' : undefined;
}

function verdictOn(id: string): string {
  if (rowsOff.includes(id)) return 'Off.';
  if (id === walletRow.id) return "The wallet: the model's only tools.";
  const pinned = lookUp(pinnedConfig, id);
  return pinned ? `Fixed at ${JSON.stringify(pinned)}.` : 'On; gives the model no tool.';
}

/** Judges each row of `dsh --dump-config`, and each row that has to be there. */
export function judgeRows(dump: string, program: string): Check[] {
  const document = parseHarnessYaml(dump);
  const rows: unknown = document.errors.length === 0 && document.toJS();
  if (!Array.isArray(rows)) throw invalid('dsh-failed', '`dsh --dump-config` did not print a list of rows.');
  const checks = rows.map((row: Row | null): Check => {
    const name = inert(String(row?.id));
    const fault = faultOf(row ?? {}, program);
    if (!fault) return { name, status: 'ok', detail: verdictOn(name) };
    const fix = fault.startsWith('Nobody')
      ? 'Remove the patch that adds it, or use the harness version in docs/agents.md.'
      : rewrite;
    return { name, status: 'fail', detail: fault, fix };
  });
  const missing = [walletRow.id, ...Object.keys(pinnedConfig)].filter((id) => !checks.some(({ name }) => name === id));
  return [
    ...checks,
    ...missing.map((name): Check => ({ name, status: 'fail', detail: 'It is missing.', fix: rewrite })),
  ];
}

/** Checks the profile as the harness itself composes it, with every layer of patches. */
export function checkHarnessProfile(profile: string, program: string): Check[] {
  if (!existsSync(join(harnessHome(), 'profiles', profile))) {
    throw invalid('no-dsh-profile', `There is no profile "${profile}" in ${harnessHome()}. ${connect}.`);
  }
  const dsh = spawnSync('dsh', ['--profile', profile, '--dump-config'], { encoding: 'utf8', timeout: dumpWithinMs });
  if ((dsh.error as NodeJS.ErrnoException)?.code === 'ENOENT') {
    throw invalid('dsh-not-found', '`dsh` is not on PATH. Install DeepSeek Harness (@deepseek-ai/dsh) first.');
  }
  if (dsh.status !== 0) throw invalid('dsh-failed', `\`dsh --dump-config\` failed: ${inert(dsh.stderr, 300)}`);
  return judgeRows(dsh.stdout, program);
}
