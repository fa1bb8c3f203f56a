// Keepers with one safeguard taken out, to show that the checker can fail. The source on disk is not touched.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative } from 'node:path';
import { build, type Plugin } from 'esbuild';
import type { Violation } from './check/history.ts';

export interface Mutant {
  name: string;
  breaks: Violation['promise'];
  edits: [file: string, from: string | RegExp, to: string][];
}

export const mutants: Mutant[] = [
  {
    name: 'no hold',
    breaks: 'bounded',
    edits: [['src/ledger/charges.ts', 'if (request.settled) return [];', 'return [];']],
  },
  {
    name: 'send before write',
    breaks: 'recorded',
    edits: [
      ['src/keeper/path/sign.ts', /^/, "import { sendTransaction as sendEarly } from './send.ts';"],
      [
        'src/keeper/path/sign.ts',
        'return store(keeper, request, quote, step);',
        `{ if (step.type === 'transaction') await sendEarly(keeper, request, step, false); $& }`,
      ],
    ],
  },
  {
    name: 'no id check',
    breaks: 'exactly once',
    edits: [
      ['src/keeper/path/claim.ts', 'claimant(keeper.ledger, order.agent, id)', 'undefined'],
      // The ledger's unique index and the guard against repeats would each still stop most of it.
      ['src/ledger/tables.ts', 'Number(keepsId(request))', '0'],
      ['src/keeper/path/judge.ts', 'if (!first) return;', 'return;'],
    ],
  },
  {
    name: 'a revert counts as success',
    breaks: 'truthful',
    edits: [['src/keeper/watch/outcome.ts', 'receipt.ok ?', 'true ?']],
  },
  {
    name: 'no passphrase check',
    breaks: 'only the owner loosens',
    edits: [['src/keeper/serve/dispatch.ts', "needs === 'passphrase'", "name === 'policy_set'"]],
  },
  {
    name: "a node's words are passed on",
    breaks: 'secret',
    edits: [['src/chain/node-error.ts', 'this.code = code;', '$& this.message += answer.message;']],
  },
  {
    name: 'no second broadcast',
    breaks: 'live',
    edits: [['src/keeper/watch/transaction.ts', 'await sendTransaction(', 'void (']],
  },
];

const root = join(import.meta.dirname, '../..');

function mutate({ edits }: Mutant): Plugin {
  return {
    name: 'mutate',
    setup(bundler) {
      for (const [file, from] of edits) {
        const source = readFileSync(join(root, file), 'utf8');
        if (source.replace(from, '!') === source)
          throw new Error(`${file} no longer holds ${from}. Update the mutant.`);
      }
      const { resolve } = createRequire(join(root, 'package.json'));
      bundler.onResolve({ filter: /^libsql/ }, ({ path }) => ({ path: resolve(path), external: true }));
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
        let contents = readFileSync(path, 'utf8');
        for (const [file, from, to] of edits) if (file === relative(root, path)) contents = contents.replace(from, to);
        return { contents, loader: 'ts' };
      });
    },
  };
}

export async function buildMutant(mutant: Mutant, outfile: string): Promise<string> {
  await build({
    entryPoints: [join(root, 'src/keeper/keeper.entry.ts')],
    outfile,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    define: { LEASH_VERSION: '"mutant"' },
    plugins: [mutate(mutant)],
  });
  return outfile;
}
