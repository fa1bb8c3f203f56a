// `npm run simulate` and `npm run simulate:mutants`.
import { randomInt } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { count, type Tally } from './check/check.ts';
import { groupBy } from './check/history.ts';
import { buildMutant, mutants } from './mutants.ts';
import { type Run, simulate } from './simulate.ts';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: `${randomInt(1e6)}` },
    seeds: { type: 'string', default: '1' },
    operations: { type: 'string', default: '1000' },
    kills: { type: 'string', default: '15' },
    mutants: { type: 'boolean' },
    only: { type: 'string', default: '' },
  },
});

function whole(name: 'seed' | 'seeds' | 'operations' | 'kills'): number {
  if (/^\d{1,9}$/.test(values[name])) return Number(values[name]);
  throw new Error(`--${name} takes a whole number.`);
}

const first: Run = { seed: whole('seed'), operations: whole('operations'), kills: whole('kills') };
const flags = ({ seed, operations, kills }: Run) => `--seed ${seed} --operations ${operations} --kills ${kills}`;

async function runSeeds(): Promise<boolean> {
  const sum: Tally = {};
  for (let seed = first.seed; seed < first.seed + whole('seeds'); seed++) {
    const [run, startMs] = [{ ...first, seed }, performance.now()];
    process.stdout.write(`${flags(run)}: `);
    const { violations, tally, describe } = await simulate(run);
    const seconds = Math.round((performance.now() - startMs) / 1000);
    console.log(`${violations.length} violations, ${seconds} s`);
    for (const alike of groupBy(violations, ({ what }) => what.replace(/0x\w+|\d+/g, '')).values())
      console.log(`\n(${alike.length} like this) ${describe(alike[0] as (typeof alike)[number])}`);
    if (violations.length > 0) console.log(`\nAgain: npm run simulate -- ${flags(run)}\n`);
    for (const [name, times] of Object.entries({ operations: run.operations, violations: violations.length, seconds }))
      count(sum, 'in all', name, times);
    for (const [heading, counts] of Object.entries(tally))
      for (const [name, times] of Object.entries(counts)) count(sum, heading, name, times);
  }
  for (const [heading, counts] of Object.entries(sum)) {
    const sorted = Object.entries(counts).toSorted(([, a], [, b]) => b - a);
    console.log(`\n${heading}: ${sorted.map(([name, times]) => `${name} ${times}`).join(', ')}`);
  }
  return sum['in all']?.violations === 0;
}

/** A broken safeguard shows only when a fault meets it, so a mutant that survives gets more seeds. */
async function runMutants(folder: string): Promise<boolean> {
  let survivors = 0;
  for (const mutant of mutants.filter(({ name }) => name.includes(values.only))) {
    const keeperFile = await buildMutant(mutant, join(folder, 'keeper.cjs'));
    let caught = false;
    for (let seed = first.seed; seed < first.seed + 3 && !caught; seed++) {
      const { violations } = await simulate({ ...first, seed, keeperFile });
      const counts = [...groupBy(violations, ({ promise }) => promise)].map(([name, all]) => `${name} ${all.length}`);
      const proof = violations.find(({ promise }) => promise === mutant.breaks);
      caught = proof !== undefined;
      console.log(
        `${mutant.name}, seed ${seed}: ${proof ? `caught (${counts.join(', ')})\n  ${proof.what}` : 'missed'}`,
      );
    }
    if (!caught) survivors++;
  }
  return survivors === 0;
}

process.setMaxListeners(0);
const folder = mkdtempSync(join(tmpdir(), 'leash-mutants-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
process.exit((await (values.mutants ? runMutants(folder) : runSeeds())) ? 0 : 1);
