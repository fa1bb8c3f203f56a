import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { output } from './outside.ts';

function script(folder: string, name: string, body: string) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

/** A mirror laid out like nodejs.org/dist, whose Node leads to this one. Its `env` also puts Node 18 first on PATH. */
export async function startNodeMirror(folder: string, { corrupt = false } = {}) {
  const name = `node-v24.0.0-${process.platform}-${process.arch}`;
  const npm = (await output(['sh', '-c', 'command -v npm'])).trim();
  script(join(folder, name, 'bin'), 'node', `exec '${process.execPath}' "$@"`);
  script(join(folder, name, 'bin'), 'npm', `exec '${npm}' "$@"`);
  script(join(folder, 'old'), 'node', 'echo v18.20.0');
  await output(['tar', '-czf', 'node.tgz', name], { cwd: folder });
  const archive = readFileSync(join(folder, 'node.tgz'));
  const sum = createHash('sha256').update(archive).digest('hex');
  const files = {
    '/latest-v24.x/SHASUMS256.txt': `${'0'.repeat(64)}  ${name}.tar.xz\n${sum}  ${name}.tar.gz\n`,
    [`/latest-v24.x/${name}.tar.gz`]: corrupt ? Buffer.concat([archive, Buffer.alloc(1)]) : archive,
  };
  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    response.writeHead(files[url] ? 200 : 404).end(files[url]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const env = {
    NODE_MIRROR: `http://127.0.0.1:${server.address().port}`,
    PATH: `${join(folder, 'old')}:${process.env.PATH}`,
    no_proxy: '127.0.0.1',
  };
  return { env, requests, close: () => server.close() };
}
