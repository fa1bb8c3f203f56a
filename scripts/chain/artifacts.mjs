// An artifact is `{ abi, bytecode, linkReferences }`, compiled here or taken from a package.
import { spawn } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { cached, readText, root } from './cache.mjs';

/** Looks up by name the artifacts that a package ships. */
export function packagedArtifacts(name) {
  const folder = `node_modules/${name}/artifacts/contracts`;
  const files = readdirSync(join(root, folder), { recursive: true });
  return (contract) => JSON.parse(readText(`${folder}/${files.find((file) => file.endsWith(`/${contract}.json`))}`));
}

/** Compiles Solidity files, of ours or of a package, and looks up their artifacts by name. */
export async function compiledArtifacts(paths, remappings = []) {
  const ours = readdirSync(join(root, 'contracts')).map((name) => `contracts/${name}`);
  const source = (path) => ({ content: readText(existsSync(join(root, path)) ? path : `node_modules/${path}`) });
  const outputs = { '*': ['abi', 'evm.bytecode.object', 'evm.bytecode.linkReferences'] };
  const input = {
    language: 'Solidity',
    sources: Object.fromEntries(paths.map((path) => [path, source(path)])),
    settings: {
      evmVersion: 'cancun',
      optimizer: { enabled: true, runs: 200 },
      remappings,
      outputSelection: Object.fromEntries(paths.map((path) => [path, outputs])),
    },
  };
  // Our files import each other.
  const imported = paths.some((path) => ours.includes(path)) ? ours.map(readText) : [];
  const artifacts = await cached('solc', [input, imported], () => compile(input));
  return (contract) => artifacts[contract];
}

/** In a process of its own, because solc blocks the event loop for seconds. */
async function compile(input) {
  const solc = spawn(process.execPath, [join(root, 'scripts/chain/solc.mjs')], { stdio: ['pipe', 'pipe', 'inherit'] });
  solc.stdin.end(JSON.stringify(input));
  const { contracts, errors = [] } = await json(solc.stdout);
  const faults = errors.filter(({ severity }) => severity === 'error');
  if (faults.length > 0) throw new Error(faults.map((fault) => fault.formattedMessage).join('\n'));
  return Object.fromEntries(
    Object.values(contracts)
      .flatMap(Object.entries)
      .map(([name, { abi, evm }]) => [
        name,
        { abi, bytecode: `0x${evm.bytecode.object}`, linkReferences: evm.bytecode.linkReferences },
      ]),
  );
}
