import { readFileSync, statSync } from 'node:fs';
import { LeashError } from '../money/errors.ts';
import { maxPolicyLength, policyError } from './document.ts';

/** The text of a policy file. Its kind and size are checked first, since a pipe or a huge file would stall the reader. */
export function readPolicyFile(path: string): string {
  try {
    const file = statSync(path);
    if (file.isFile() && file.size <= maxPolicyLength) return readFileSync(path, 'utf8');
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    if (code !== 'ENOENT') throw policyError(`${path} cannot be read (${code}).`);
    throw new LeashError('not_found', 'no-policy-file', `There is no ${path}. \`leash policy init\` writes a policy.`);
  }
  throw policyError(`${path} must be a plain file of at most ${maxPolicyLength} bytes.`);
}
