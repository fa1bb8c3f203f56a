// Builds dist/web/: the page that `leash web` serves.
import { build } from 'esbuild';

await build({
  entryPoints: ['page.ts', 'page.css', 'index.html', 'icon.svg'].map((name) => `src/web/page/${name}`),
  outdir: 'dist/web',
  bundle: true,
  minify: true,
  target: 'es2022',
  loader: { '.html': 'copy', '.svg': 'copy' },
  logLevel: 'warning',
});
