import { operationNames } from '../../../catalog/operations.ts';
import type { Check, OwnerResults } from '../../../catalog/owner-results.ts';
import { builtinAgent, localAgent } from '../../../catalog/wire.ts';
import { agentNames } from '../../../policy/limits.ts';
import { policyProblems } from '../../../policy/problems.ts';
import { currentFreeze } from '../../freeze.ts';
import type { Keeper } from '../../keeper.ts';
import { protectChecks } from '../../protect/status.ts';
import { policyState } from '../../settings.ts';
import type { LastBackup } from '../backup.ts';
import { passphraseCheck, permissionsCheck, protectionCheck, protectionLevel } from './access.ts';
import { fail, ok, warn } from './check.ts';
import { networkChecks } from './network.ts';

const maxBackupAgeDays = 30;

function freezeCheck(keeper: Keeper): Check {
  const frozen = currentFreeze(keeper);
  if (!frozen) return ok('freeze', 'The wallet is not frozen.');
  return fail('freeze', `Frozen by ${frozen.by} at ${frozen.at}: ${frozen.reason}.`, 'leash unfreeze');
}

function policyCheck({ settings, files }: Keeper): Check {
  const { policy, chains, stored } = settings;
  if (!policy) return fail('policy', 'None is in force, so nothing can move.', 'leash policy edit');
  if (policyState(settings, files.policy) !== 'applied') {
    return fail('policy', 'policy.yaml differs from the policy in force, so nothing can move.', 'leash policy apply');
  }
  const [problem] = policyProblems(policy, chains, operationNames);
  if (problem) return warn('policy', problem, 'leash policy edit');
  // A mistyped name leaves the real agent with the whole wallet's limits.
  const known = [localAgent, builtinAgent, ...stored.agents.map(({ name }) => name)];
  const unpaired = agentNames(policy).find((name) => !known.includes(name));
  if (!unpaired) return ok('policy', 'It is applied.');
  return warn(
    'policy',
    `It has rules for ${unpaired}, but no agent has that name.`,
    `Correct the name, or: leash agent add ${unpaired}`,
  );
}

function backupCheck({ ledger, vault }: Keeper): Check {
  const last = ledger.get<LastBackup>('wallet', 'backup');
  const fix = 'Run `leash backup FILE`, and keep the file on another machine.';
  if (!last) return warn('backup', 'None has been made.', fix);
  if (vault.contents.accounts.length > last.accounts) return warn('backup', 'The last one lacks a newer account.', fix);
  const days = Math.floor((Date.now() - last.atMs) / 86_400_000);
  const detail = `The last one was made ${days < 1 ? 'within a day' : `${days} day${days > 1 ? 's' : ''} ago`}.`;
  return days > maxBackupAgeDays ? warn('backup', detail, fix) : ok('backup', detail);
}

const checks: ((keeper: Keeper) => Check | Check[] | Promise<Check[]>)[] = [
  freezeCheck,
  permissionsCheck,
  passphraseCheck,
  policyCheck,
  networkChecks,
  backupCheck,
  protectChecks,
  protectionCheck,
];

export async function doctor(keeper: Keeper): Promise<OwnerResults['doctor']> {
  return { level: protectionLevel(keeper), checks: (await Promise.all(checks.map((check) => check(keeper)))).flat() };
}
