// Makes `npm start` and `npm test` work on a fresh clone: install when the lockfile is newer, then build.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  execFileSync('npm', ['install', '--no-save', '--ignore-scripts', '--include=dev'], { stdio: 'inherit' });
}
await import('./build.mjs');
