// Runs programs the way a user would, outside the checkout.
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';

export const checkout = join(import.meta.dirname, '../..');

/** The registry's settings stay; what `npm run` adds about this checkout does not. */
function userEnv() {
  const ours = /^(LEASH_|npm_(package|lifecycle|command|config_(local_prefix|legacy_peer_deps|save_exact|loglevel)))/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !ours.test(name)));
  return { ...env, PATH: env.PATH.replace(/[^:]*node_modules\/\.bin:/g, '') };
}

export function run([program, ...args]: string[], { env = {}, ...options } = {}) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(program, args, { ...options, env: { ...userEnv(), ...env } }, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code) || 1 : 0, stdout, stderr }),
    );
    child.stdin.end();
  });
}

/** The output of a program that has to succeed. */
export async function output(command: string[], options = {}): Promise<string> {
  const { code, stdout, stderr } = await run(command, options);
  if (code !== 0) throw new Error(`${command.join(' ')} failed:\n${stdout}${stderr}`);
  return stdout;
}

/** Makes `folder` a git repository of the working tree as it is now, with nothing installed or built. */
export function freshClone(folder: string): string {
  const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8' });
  for (const file of git(checkout, 'ls-files', '-zco', '--exclude-standard').split('\0')) {
    if (file && existsSync(join(checkout, file))) cpSync(join(checkout, file), join(folder, file));
  }
  git(folder, 'init', '-q');
  git(folder, 'add', '-A');
  git(folder, '-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Snapshot');
  return folder;
}
