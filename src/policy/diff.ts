import { emptyPolicy, type Policy } from './policy.ts';
import { type Term, termsOf } from './terms.ts';

export interface Changes {
  loosens: string[];
  tightens: string[];
}

function linesOf({ label, value, parts = [] }: Term): string[] {
  return value === undefined ? [label, ...parts.flatMap(linesOf)] : [`${label}: ${value}`];
}

function compare(before: Term[], after: Term[], changes: Changes): void {
  const unmatched = new Map(before.map((term) => [term.label.toLowerCase(), term]));
  const note = (loosens: boolean, lines: string[]): unknown => changes[loosens ? 'loosens' : 'tightens'].push(...lines);
  for (const term of after) {
    const old = unmatched.get(term.label.toLowerCase());
    unmatched.delete(term.label.toLowerCase());
    if (!old) {
      note(
        !term.restricts,
        linesOf(term).map((line) => `Adds ${line}`),
      );
    } else if (term.parts) {
      compare(old.parts ?? [], term.parts, changes);
    } else if (term.value !== old.value) {
      const tighter = term.room !== undefined && old.room !== undefined && term.room < old.room;
      note(!tighter, [`Changes ${term.label} from ${old.value} to ${term.value}`]);
    }
  }
  for (const old of unmatched.values())
    note(
      Boolean(old.restricts),
      linesOf(old).map((line) => `Removes ${line}`),
    );
}

/** Every difference in meaning, a line each. One that could go either way is listed as loosening. */
export function policyChanges(before: Policy | undefined, after: Policy): Changes {
  const changes: Changes = { loosens: [], tightens: [] };
  compare(termsOf(before ?? emptyPolicy), termsOf(after), changes);
  return changes;
}

/** All that a policy says, defaults included, a line each. */
export const policyLines = (policy: Policy): string[] => termsOf(policy).flatMap(linesOf);
