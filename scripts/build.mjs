// Builds dist/. Each `src/**/NAME.entry.ts` becomes `dist/NAME.cjs`, and one entry that imports another
// loads it at run time, so a command pays only for the code it uses. CommonJS, because it starts sooner.
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { writeNotices } from './notices.mjs';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const entryName = (path) => basename(path, '.entry.ts');
const entries = readdirSync('src', { recursive: true }).filter((path) => path.endsWith('.entry.ts'));

const keepEntriesApart = {
  name: 'keep-entries-apart',
  setup(bundler) {
    bundler.onResolve({ filter: /\.entry\.ts$/ }, ({ path, kind }) =>
      kind === 'entry-point' ? null : { path: `./${entryName(path)}.cjs`, external: true },
    );
  },
};

const { metafile } = await build({
  entryPoints: entries.map((path) => ({ in: `src/${path}`, out: entryName(path) })),
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20.19',
  // Libraries' ES modules can be tree-shaken; their CommonJS builds cannot.
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  supported: { 'dynamic-import': false },
  external: ['libsql'],
  alias: { '@modelcontextprotocol/server/_shims': './src/mcp/sdk-shims.ts' },
  define: { LEASH_VERSION: JSON.stringify(version) },
  plugins: [keepEntriesApart],
  metafile: true,
  logLevel: 'warning',
});
writeNotices(metafile);
chmodSync('dist/leash.cjs', 0o755);

// The parts of dist/ that are not bundles for Node: each script in scripts/assets/ writes its own.
for (const script of readdirSync('scripts/assets').filter((name) => name.endsWith('.mjs'))) {
  await import(`./assets/${script}`);
}
