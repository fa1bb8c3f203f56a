import { createHash } from 'node:crypto';

export type Random = ReturnType<typeof randomFor>;

/** Each name has a stream of its own, so what one part of a run draws does not depend on the timing of another. */
export function randomFor(seed: number, name: string | number) {
  let drawn = 0;
  const bytes = () => createHash('sha256').update(`${seed} ${name} ${drawn++}`).digest();
  const fraction = () => bytes().readUInt32BE() / 2 ** 32;
  const int = (low: number, high: number) => low + Math.floor(fraction() * (high - low + 1));
  const pick = <T>(choices: readonly T[]): T => choices[int(0, choices.length - 1)] as T;
  return {
    int,
    pick,
    chance: (probability: number) => fraction() < probability,
    weighted: <K extends string>(weights: Record<K, number>): K =>
      pick(Object.entries<number>(weights).flatMap(([key, weight]) => Array<K>(weight).fill(key as K))),
    hex: (length: number) => `0x${bytes().toString('hex', 0, length)}` as const,
  };
}
