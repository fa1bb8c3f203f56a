// `npm run simulate` and `npm run simulate:mutants`.
import { randomInt } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { count, type Tally } from './check/check.ts';
import { groupBy, type Violation } from './check/history.ts';
import { buildMutant, mutants } from './mutants.ts';
import { type Run, simulate } from './simulate.ts';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: `${randomInt(1e6)}` },
    seeds: { type: 'string', default: '1' },
    jobs: { type: 'string', default: '1' },
    operations: { type: 'string', default: '1000' },
    kills: { type: 'string', default: '15' },
    mutants: { type: 'boolean' },
    only: { type: 'string', default: '' },
  },
});

function whole(name: 'seed' | 'seeds' | 'jobs' | 'operations' | 'kills'): number {
  if (/^\d{1,9}$/.test(values[name])) return Number(values[name]);
  throw new Error(`--${name} takes a whole number.`);
}

const first: Run = { seed: whole('seed'), operations: whole('operations'), kills: whole('kills') };
const flags = ({ seed, operations, kills }: Run) => `--seed ${seed} --operations ${operations} --kills ${kills}`;

async function runSeed(run: Run, sum: Tally): Promise<void> {
  const { violations, tally, describe } = await simulate(run).catch((cause) => {
    throw new Error(`The run with ${flags(run)} could not finish.`, { cause });
  });
  console.log(`${flags(run)}: ${violations.length} violations`);
  for (const alike of groupBy(violations, ({ what }) => what.replace(/0x\w+|\d+/g, '')).values())
    console.log(`\n(${alike.length} like this) ${describe(alike[0] as Violation)}`);
  if (violations.length > 0) console.log(`\nAgain: npm run simulate -- ${flags(run)}\n`);
  const kills = Object.entries(tally.faults ?? {}).reduce((all, [kind, n]) => all + (/^kill/.test(kind) ? n : 0), 0);
  const totals = { operations: run.operations, kills, violations: violations.length };
  for (const [heading, counts] of Object.entries({ 'in all': totals, ...tally }))
    for (const [name, times] of Object.entries(counts)) count(sum, heading, name, times);
}

async function runSeeds(): Promise<boolean> {
  const sum: Tally = {};
  const seeds = Array.from({ length: whole('seeds') }, (_, index) => first.seed + index).values();
  const work = async () => {
    for (const seed of seeds) await runSeed({ ...first, seed }, sum);
  };
  await Promise.all(Array.from({ length: whole('jobs') }, work));
  count(sum, 'in all', 'seconds', Math.round(performance.now() / 1000));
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
