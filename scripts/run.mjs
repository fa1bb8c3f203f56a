// Runs a TypeScript script, which Node 20 cannot do by itself: `node scripts/run.mjs FILE [ARGUMENTS]`.
import { readFile } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

// Bundling moves every module, and some find files by where they are.
const keepFolders = {
  name: 'keep-folders',
  setup(bundler) {
    bundler.onLoad({ filter: /\.(ts|mjs)$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replaceAll('import.meta.dirname', JSON.stringify(dirname(path))),
      loader: 'ts',
    }));
  },
};

const [script] = process.argv.splice(2, 1);
const outfile = resolve('node_modules/.cache/scripts', `${basename(dirname(resolve(script)))}-${basename(script)}.mjs`);
await build({
  entryPoints: [script],
  outfile,
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  plugins: [keepFolders],
});
await import(pathToFileURL(outfile));
