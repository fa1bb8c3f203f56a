import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const root = join(import.meta.dirname, '../..');
export const readText = (path) => readFileSync(join(root, path), 'utf8');

const { devDependencies, optionalDependencies } = JSON.parse(readText('package.json'));
const toolVersions = Object.entries({ ...devDependencies, ...optionalDependencies }).filter(([name]) =>
  /^(solc|viem|@openzeppelin|@uniswap|@aave|@foundry-rs\/anvil)/.test(name),
);

/** The JSON value that `make` gives, kept on disk until `inputs` or the contract packages change. */
export async function cached(name, inputs, make) {
  const key = createHash('sha256').update(JSON.stringify([toolVersions, inputs]));
  const folder = join(root, 'node_modules/.cache/leash');
  const file = join(folder, `${name}-${key.digest('hex').slice(0, 16)}.json`);
  if (!existsSync(file)) {
    // Renamed into place, so that another process never reads half of it.
    const draft = `${file}.${randomUUID()}`;
    mkdirSync(folder, { recursive: true });
    writeFileSync(draft, JSON.stringify(await make()));
    renameSync(draft, file);
  }
  return JSON.parse(readFileSync(file, 'utf8'));
}
