import { operationNames } from '../catalog/operations.ts';
import { homeFiles } from '../catalog/wire.ts';
import { presets } from '../chain/presets.ts';
import { invalid } from '../money/errors.ts';
import { writeDurably } from '../money/files.ts';
import { policyLines } from '../policy/diff.ts';
import { policyError } from '../policy/document.ts';
import { readPolicyFile } from '../policy/file.ts';
import { parsePolicy } from '../policy/parse.ts';
import type { Policy } from '../policy/policy.ts';
import { chainProblems, operationProblems } from '../policy/problems.ts';
import { starterPolicy } from '../policy/starter.ts';
import { plainName } from '../policy/values.ts';
import { readSealed } from '../vault/sealed.ts';

/** Writes a first policy.yaml, for the wallet's default chain unless another is named. It is not applied yet. */
export function initPolicy({ home, chain }: { home: string; chain?: string }): {
  file: string;
  chain: string;
  text: string;
} {
  const files = homeFiles(home);
  const { defaultChain } = readSealed(files.vault).header;
  const name = plainName(chain ?? defaultChain);
  const text = starterPolicy(name);
  try {
    writeDurably(files.policy, text, { keepExisting: true });
  } catch (thrown) {
    if ((thrown as NodeJS.ErrnoException).code !== 'EEXIST') throw thrown;
    throw invalid(
      'policy-exists',
      `${files.policy} exists and is left as it is. Change it with \`leash policy edit\`.`,
    );
  }
  return { file: files.policy, chain: name, text };
}

export interface CheckedPolicy {
  file: string;
  /** What the file means, as data and in lines for people. */
  policy: Policy;
  lines: string[];
  warnings: string[];
}

/** The owner's own chains and tokens are in the vault, so one that no preset has is only a warning here. */
export function checkPolicy({ home, file = homeFiles(home).policy }: { home: string; file?: string }): CheckedPolicy {
  const policy = parsePolicy(readPolicyFile(file));
  const problems = operationProblems(policy, operationNames);
  if (problems.length > 0) throw policyError(problems.join(' '));
  const warnings = chainProblems(policy, presets).map((problem) => `Unless you have set it up yourself: ${problem}`);
  return { file, policy, lines: policyLines(policy), warnings };
}
