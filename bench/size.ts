import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { target } from './measure.ts';

export async function benchSize() {
  const folder = mkdtempSync(join(tmpdir(), 'leash-size-'));
  const output = (program: string, ...args: string[]) => execFileSync(program, args, { encoding: 'utf8' }).trim();
  const tarball = output('npm', 'pack', '--ignore-scripts', '--silent', '--pack-destination', folder)
    .split('\n')
    .at(-1) as string;
  output('npm', 'install', '--ignore-scripts', '--silent', '--prefix', folder, join(folder, tarball));
  rmSync(join(folder, 'node_modules/@foundry-rs'), { recursive: true });
  const megabytes = Number.parseInt(output('du', '-sk', join(folder, 'node_modules')), 10) / 1024;
  rmSync(folder, { recursive: true });
  target('Installed, without anvil', 'under 30 MB', `${megabytes.toFixed(0)} MB`, megabytes < 30);
}
