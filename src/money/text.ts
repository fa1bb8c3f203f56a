// Controls, line separators and the invisible marks that reorder or hide text. Joiners stay: scripts need them.
const unsafe = /[\p{Cc}\p{Zl}\p{Zp}\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]+/gu;

/** Makes outside text one bounded line that cannot steer a terminal. */
export function inert(text: string, maxLength = 200): string {
  const line = text
    .slice(0, maxLength * 4)
    .replace(unsafe, ' ')
    .trim();
  return line.length > maxLength ? `${line.slice(0, maxLength - 1)}…` : line;
}

/** Cuts short what may be a private key that was pasted in the wrong place. */
export function withoutKeys(text: string): string {
  return text.replace(/[0-9a-f]{60,}/gi, (digits) => `${digits.slice(0, 6)}…`);
}

/** Outside text inside one of our sentences. */
export function quoted(text: string, maxLength = 80): string {
  return JSON.stringify(inert(withoutKeys(text), maxLength));
}

function editDistance(a: string, b: string): number {
  let twoBack: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(
        (previous[j] ?? 0) + 1,
        (row[j - 1] ?? 0) + 1,
        (previous[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1),
        swapped ? (twoBack[j - 2] ?? 0) + 1 : Number.POSITIVE_INFINITY,
      );
    }
    [twoBack, previous] = [previous, row];
  }
  return previous[b.length] ?? 0;
}

/** The choice that `typed` is most likely a slip for, if any is close. */
export function nearest(typed: string, choices: readonly string[]): string | undefined {
  const word = typed.slice(0, 64).toLowerCase();
  const ranked = choices
    .map((choice) => ({ choice, distance: editDistance(word, choice.toLowerCase()) }))
    .sort((a, b) => a.distance - b.distance);
  const best = ranked[0];
  return best && best.distance <= Math.max(2, word.length / 3) ? best.choice : undefined;
}

/** ` Did you mean "x"?`, or nothing. */
export function didYouMean(typed: string, choices: readonly string[]): string {
  const choice = nearest(typed, choices);
  return choice ? ` Did you mean "${choice}"?` : '';
}

/** Looks up a name that came from outside, so that `constructor` finds nothing. */
export function lookUp<T>(table: Readonly<Record<string, T>> | undefined, name: string): T | undefined {
  return table && Object.hasOwn(table, name) ? table[name] : undefined;
}
