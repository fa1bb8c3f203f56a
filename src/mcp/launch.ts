import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

type StdioServer = typeof import('./mcp-stdio.entry.ts');

function readCache(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

function saveCache(filename: string, source: string, script: Script): void {
  const path = `${filename}.cache`;
  try {
    // After an upgrade this would be the old program's code under the new one's name.
    if (readFileSync(filename, 'utf8') !== source) return;
    writeFileSync(`${path}.${process.pid}`, script.createCachedData());
    renameSync(`${path}.${process.pid}`, path);
  } catch {
    // A program folder that this user cannot write only means a slower start.
  }
}

/**
 * Loads the stdio server through V8's code cache, which saves a third of its start-up; Node 20 keeps no such cache
 * itself. The build makes the cache, and a Node that cannot use that one makes its own.
 */
export function loadStdioServer(): StdioServer {
  const filename = join(__dirname, 'mcp-stdio.cjs');
  const source = readFileSync(filename, 'utf8');
  const cachedData = readCache(`${filename}.cache`);
  const script = new Script(`(function(module,require){${source}\n})`, { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) process.once('exit', () => saveCache(filename, source, script));
  const loaded = { exports: {} };
  script.runInThisContext()(loaded, require);
  return loaded.exports as StdioServer;
}
