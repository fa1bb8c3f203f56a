// npm's `prepare`. For `npm install --global GIT_URL`, npm runs it without having installed the build's tools.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/esbuild')) {
  // npm would report success, and leave a link to a temporary clone that it then deletes.
  if (process.cwd().includes('git-clone') && process.env.npm_config_install_links !== 'true') {
    console.error('To install Leash globally from git, add --install-links, or use its install.sh.');
    process.exit(1);
  }
  const here = ['--global=false', '--prefix', '.'];
  execFileSync('npm', ['ci', ...here, '--ignore-scripts', '--include=dev'], { stdio: 'inherit' });
}
await import('./build.mjs');
