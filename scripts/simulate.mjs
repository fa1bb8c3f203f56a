// Runs the fault simulator. Node 20 cannot read TypeScript, so it is bundled first, each file keeping its own folder.
import { readFileSync, rmSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const keepPlaces = {
  name: 'keep-places',
  setup(bundler) {
    bundler.onResolve({ filter: /\.mjs$/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path),
      external: true,
    }));
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replaceAll('import.meta.dirname', JSON.stringify(dirname(path))),
      loader: 'ts',
    }));
  },
};

const outfile = resolve(`node_modules/.cache/simulator-${process.pid}.mjs`);
process.on('exit', () => rmSync(outfile, { force: true }));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));
await build({
  entryPoints: ['test/simulator/main.ts'],
  outfile,
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
  plugins: [keepPlaces],
});
await import(pathToFileURL(outfile));
