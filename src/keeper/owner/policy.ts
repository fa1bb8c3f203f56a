import { existsSync } from 'node:fs';
import { operationNames } from '../../catalog/operations.ts';
import type { OwnerInput } from '../../catalog/owner-operations.ts';
import type { PolicyChange } from '../../catalog/owner-results.ts';
import { looksLike, parseAddress } from '../../money/address.ts';
import { invalid, isLeashError, LeashError, raise } from '../../money/errors.ts';
import { writeDurably } from '../../money/files.ts';
import { didYouMean, quoted } from '../../money/text.ts';
import { block } from '../../policy/case.ts';
import { policyChanges } from '../../policy/diff.ts';
import { policyError } from '../../policy/document.ts';
import { removeFromPolicy, setInPolicy, splitPath } from '../../policy/edit.ts';
import { readPolicyFile } from '../../policy/file.ts';
import { parsePolicy, samePolicy } from '../../policy/parse.ts';
import { policyProblems } from '../../policy/problems.ts';
import { starterPolicy } from '../../policy/starter.ts';
import { contactName } from '../../policy/values.ts';
import type { Keeper } from '../keeper.ts';
import { accountsOf, contactsOf } from '../parties.ts';
import { policyState } from '../settings.ts';
import { changeVault } from './change.ts';

/** What applying a text would change. It throws if the text cannot be applied. */
function review({ settings }: Keeper, text: string): PolicyChange {
  const policy = parsePolicy(text);
  const problems = policyProblems(policy, settings.chains, operationNames);
  if (problems.length > 0) throw policyError(problems.slice(0, 10).join(' '));
  return { applied: false, text, ...policyChanges(settings.policy, policy) };
}

function enforce(keeper: Keeper, action: string, change: PolicyChange, replaceFile: boolean): PolicyChange {
  const { text, loosens, tightens } = change;
  changeVault(keeper, action, { loosens, tightens }, (draft) => {
    draft.policy = text;
  });
  // After the vault: if this fails the two differ, and nothing moves.
  if (replaceFile) writeDurably(keeper.files.policy, text);
  return { ...change, applied: true };
}

export const reviewPolicy = (keeper: Keeper): PolicyChange => review(keeper, readPolicyFile(keeper.files.policy));

/** An edit made since the review stays in the file, unapplied, rather than be lost or slip in. */
export function applyPolicy(keeper: Keeper, { text }: OwnerInput<'policy_apply'>): PolicyChange {
  const path = keeper.files.policy;
  const replaceFile =
    !existsSync(path) || (policyState(keeper.settings, path) === 'applied' && readPolicyFile(path) !== text);
  return enforce(keeper, 'policy_apply', review(keeper, text), replaceFile);
}

/** The working copy, if it holds nothing that the owner has not seen: the applied policy, or before one a starter. */
function editableText({ settings, files }: Keeper): string {
  const starters = (): string[] => Object.keys(settings.chains).map(starterPolicy);
  const text = readPolicyFile(files.policy);
  const policy = parsePolicy(text);
  const trusted = settings.policy ? [settings.policy] : starters().map(parsePolicy);
  if (trusted.some((known) => samePolicy(known, policy))) return text;
  const message = 'policy.yaml holds an edit that was not applied. Review it with `leash policy apply` first.';
  return raise(block('policy-changed-not-applied', message, { suggested_command: 'leash policy apply' }));
}

/** The edited text is in no file, so its line numbers would mislead. */
function reviewEdit(keeper: Keeper, text: string): PolicyChange {
  try {
    return review(keeper, text);
  } catch (thrown) {
    if (!isLeashError(thrown) || !thrown.data?.line) throw thrown;
    throw policyError(thrown.message.replace(/^Policy, line \d+/, 'The policy is unchanged, since with that edit'));
  }
}

/** Edits the policy and, unless it is a preview, applies the result. */
export function editPolicy(
  keeper: Keeper,
  action: string,
  edit: (text: string) => string,
  preview = false,
): PolicyChange {
  const change = reviewEdit(keeper, edit(editableText(keeper)));
  return preview ? change : enforce(keeper, action, change, true);
}

export function setPolicyValue(keeper: Keeper, { key, value, preview }: OwnerInput<'policy_set'>): PolicyChange {
  const path = splitPath(key.trim());
  const edit = (text: string): string => {
    if (value.trim() !== 'null') return setInPolicy(text, path, value);
    const without = removeFromPolicy(text, path);
    if (without === text) throw new LeashError('not_found', 'no-such-key', `The policy does not set ${quoted(key)}.`);
    return without;
  };
  return editPolicy(keeper, 'policy_set', edit, preview);
}

export function addContact(keeper: Keeper, input: OwnerInput<'book_add'>): PolicyChange {
  const { settings } = keeper;
  const name = contactName(input.name.trim());
  const address = parseAddress(input.address);
  if (accountsOf(settings).some((account) => account.name === name.toLowerCase())) {
    throw invalid('name-taken', `${name} is one of the wallet's accounts. Choose another name.`);
  }
  if (settings.policy?.blocked.includes(address)) {
    throw invalid('recipient-blocked', `${address} is blocked. Take it out of \`blocked\` in the policy first.`);
  }
  const change = editPolicy(
    keeper,
    'book_add',
    (text) => setInPolicy(text, ['recipients', name], address),
    input.preview,
  );
  const twins = [...contactsOf(settings), ...accountsOf(settings)].filter((known) => looksLike(address, known.address));
  const warnings = twins.map((twin) => `Careful: ${address} is a look-alike of ${twin.name}, who is ${twin.address}`);
  return { ...change, loosens: [...change.loosens, ...warnings] };
}

export function removeContact(keeper: Keeper, input: OwnerInput<'book_remove'>): PolicyChange {
  const name = contactName(input.name.trim());
  const edit = (text: string): string => {
    const without = removeFromPolicy(text, ['recipients', name]);
    if (without !== text) return without;
    const names = contactsOf(keeper.settings).map((contact) => contact.name);
    throw new LeashError('not_found', 'no-such-contact', `There is no contact ${name}.${didYouMean(name, names)}`);
  };
  return editPolicy(keeper, 'book_remove', edit, input.preview);
}
