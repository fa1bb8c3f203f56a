// Writes docs/commands.md from the command table and the catalog. A test fails while the page is stale.
import { writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const contents = `
  import { manual } from './manual.ts';
  import { commands } from './table.ts';
  export default manual(commands);`;

const { outputFiles } = await build({
  stdin: { contents, resolveDir: 'src/cli' },
  bundle: true,
  platform: 'node',
  format: 'esm',
  external: ['*.entry.ts'],
  write: false,
});
const page = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
writeFileSync('docs/commands.md', page.default);
