// Builds the library for `import` and `require`, with its type declarations. `ai` stays the user's own copy.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { build } from 'esbuild';

for (const [format, extension] of [
  ['esm', '.mjs'],
  ['cjs', '.cjs'],
]) {
  await build({
    entryPoints: ['src/library/index.ts', 'src/library/ai.ts'],
    outdir: 'dist/library',
    outExtension: { '.js': extension },
    bundle: true,
    platform: 'node',
    format,
    target: 'node20.19',
    external: ['ai'],
    logLevel: 'warning',
  });
}

execFileSync('node_modules/.bin/tsc', ['-p', 'src/library/tsconfig.json'], { stdio: 'inherit' });
// Declarations marked as CommonJS serve both kinds of caller.
writeFileSync('dist/types/package.json', '{ "type": "commonjs" }\n');
