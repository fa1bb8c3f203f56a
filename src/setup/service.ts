import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, existsSync, mkdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { homeFiles } from '../catalog/wire.ts';
import { invalid } from '../money/errors.ts';
import { writeDurably } from '../money/files.ts';
import { readSealed } from '../vault/sealed.ts';
import { openVault } from '../vault/vault.ts';
import { launchdLabel, launchdPlist, servesHome, systemdUnit } from './service-units.ts';

export interface ServiceOptions {
  home: string;
  /** The path of this program. */
  program: string;
  manager: 'systemd' | 'launchd';
  /** More arguments for `leash unlock`. */
  unlockArguments: string[];
  /** Write both files here, in place of the manager's folders. */
  dir?: string;
  askPassphrase(): Promise<string>;
}

export interface InstalledService {
  unit: string;
  passphrase_file: string;
  user: string;
  /** What starts it, now and after every reboot. */
  commands: string[];
  warnings: string[];
}

const shellWord = (word: string): string => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function unitPath({ manager, dir }: ServiceOptions, systemWide: boolean): string {
  const [system, own, name] =
    manager === 'systemd'
      ? ['/etc/systemd/system', '.config/systemd/user', 'leash.service']
      : ['/Library/LaunchDaemons', 'Library/LaunchAgents', `${launchdLabel}.plist`];
  return resolve(dir ?? (systemWide ? system : join(homedir(), own)), name);
}

function startCommands({ manager, dir }: ServiceOptions, unit: string, systemWide: boolean, uid: number): string[] {
  if (manager === 'launchd') return [`launchctl bootstrap ${systemWide ? 'system' : `gui/${uid}`} ${shellWord(unit)}`];
  const systemctl = systemWide ? 'systemctl' : 'systemctl --user';
  const start = [`${systemctl} daemon-reload`, `${systemctl} enable --now ${dir ? shellWord(unit) : 'leash'}`];
  return systemWide ? start : [...start, 'loginctl enable-linger'];
}

/** Whoever can replace the program is given the passphrase at its next start. */
function programWarnings(path: string, uid: number): string[] {
  for (let part = realpathSync(path); part !== '/'; part = dirname(part)) {
    const { uid: owner, mode } = statSync(part);
    const isSticky = (mode & 0o1000) !== 0;
    if ((owner !== 0 && owner !== uid) || (mode & 0o002 && !isSticky)) {
      return [`Another user can replace ${part}, and with it the keeper. Install Leash as the keeper's user or root.`];
    }
    if (owner !== uid && !(mode & 0o055)) return [`The keeper's user cannot read ${part}, so it will not start.`];
  }
  return [];
}

function writeFiles(unit: string, text: string, secret: { path: string; passphrase: string; uid: number }): void {
  try {
    for (const path of [unit, secret.path]) mkdirSync(dirname(path), { recursive: true, mode: 0o755 });
    writeDurably(secret.path, `${secret.passphrase}\n`);
    chownSync(secret.path, secret.uid, -1);
    writeDurably(unit, text);
    chmodSync(unit, 0o644);
  } catch (thrown) {
    const { code, path } = thrown as NodeJS.ErrnoException;
    throw invalid('cannot-write', `Cannot write in ${dirname(path ?? unit)} (${code}). Choose a folder with --dir.`);
  }
}

/** Writes a unit that runs the keeper as the wallet's owner: system-wide when root asks, else that user's own. */
export async function installService(options: ServiceOptions): Promise<InstalledService> {
  const { home, vault } = homeFiles(options.home);
  readSealed(vault);
  const { uid } = statSync(vault);
  const user = execFileSync('id', ['-nu', String(uid)], { encoding: 'utf8' }).trim();
  const systemWide = process.getuid?.() === 0;
  const unit = unitPath(options, systemWide);
  if (existsSync(unit) && !servesHome(readFileSync(unit, 'utf8'), home)) {
    throw invalid('service-exists', `${unit} serves another wallet. Remove it first, or choose a folder with --dir.`);
  }
  // Outside the wallet's folder, so that a copy of that folder is not a copy of the key.
  const path = resolve(options.dir ?? (systemWide ? '/etc/leash' : join(homedir(), '.config/leash')), 'passphrase');
  const unlock = ['unlock', '--foreground', '--passphrase-file', path, ...options.unlockArguments];
  const command = [process.execPath, options.program, ...unlock];
  if (/\p{Cc}/u.test([home, ...command].join(''))) {
    throw invalid('bad-path', 'A service file cannot hold a path with a line break or another control character.');
  }
  const passphrase = await options.askPassphrase();
  await openVault(vault, passphrase);
  const render = options.manager === 'systemd' ? systemdUnit : launchdPlist;
  writeFiles(unit, render({ command, home, user: systemWide ? user : undefined }), { path, passphrase, uid });
  const warnings = [
    `Whatever runs as ${user} can read the passphrase, and so do all that you can. Run agents as another user.`,
    ...new Set([process.execPath, options.program].flatMap((file) => programWarnings(file, uid))),
  ];
  return { unit, passphrase_file: path, user, commands: startCommands(options, unit, systemWide, uid), warnings };
}
