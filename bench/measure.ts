import { execFile, execFileSync } from 'node:child_process';
import { promisify } from 'node:util';

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function timeOf(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Median milliseconds of each contender. They take turns, so that a slow moment costs all of them alike. */
export async function race<Name extends string>(rounds: number, contenders: Record<Name, () => Promise<unknown>>) {
  const entries = Object.entries<() => Promise<unknown>>(contenders).map(([name, work]) => ({
    name,
    work,
    times: [] as number[],
  }));
  for (let round = -2; round < rounds; round++) {
    for (const { work, times } of entries) {
      const ms = await timeOf(work);
      if (round >= 0) times.push(ms);
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}

/** Every process gets the same bare environment: NODE_EXTRA_CA_CERTS alone triples Node's start-up. */
export async function run(program: string, args: string[], env = {}) {
  return (await promisify(execFile)(program, args, { env: { PATH: process.env.PATH, ...env }, maxBuffer: 2 ** 26 }))
    .stdout;
}

export const memoryMb = (pid: number) => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024;

/** A benchmark that timed a failure would look fast. */
export function expectOk(envelope, status?: string) {
  if (envelope?.ok && (!status || envelope.data.status === status)) return envelope;
  throw new Error(`Unexpected reply: ${JSON.stringify(envelope)}`);
}

export const ms = (value: number) => (value < 20 ? value.toFixed(1) : value.toFixed(0));

export function printTable(title: string, header: string[], rows: (string | number)[][]) {
  const line = (cells: (string | number)[]) => `| ${cells.join(' | ')} |`;
  console.log(['', `### ${title}`, '', line(header), line(header.map(() => '---')), ...rows.map(line)].join('\n'));
}

const targets: string[][] = [];

export function target(what: string, wanted: string, measured: string, met: boolean) {
  targets.push([what, wanted, measured, met ? 'met' : '**missed**']);
}

export const printTargets = () => printTable('Targets', ['What', 'Target', 'Measured', ''], targets);
