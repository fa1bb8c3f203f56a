import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { distDir } from './chain.ts';
import { runCli } from './wallet.ts';

export type Web = Awaited<ReturnType<typeof startWeb>>;

/** The built `leash web`, on a free port. */
export async function startWeb(env) {
  const options = { env: { ...env, LEASH_WEB_PORT: '0' } };
  const child = spawn(process.execPath, [join(distDir, 'leash.cjs'), 'web', '--json'], options);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const [line] = await once(createInterface({ input: child.stdout }), 'line');
  const reply = JSON.parse(line);
  if (!reply.ok) throw new Error(reply.message);
  const { origin, port } = new URL(reply.data.url);

  /** Unlike `fetch`, this can set any header. A header that is undefined is left out. */
  async function open(path, body, headers = {}) {
    const all = Object.entries({ 'content-type': 'application/json', 'x-leash-key': 'none', ...headers });
    const method = body === undefined ? 'GET' : 'POST';
    const outgoing = request(origin + path, {
      method,
      headers: Object.fromEntries(all.filter(([, value]) => value)),
      agent: false,
    });
    outgoing.on('error', () => {}).end(typeof body === 'object' ? JSON.stringify(body) : body);
    return (await once(outgoing, 'response'))[0];
  }

  async function send(path, body?, headers = {}) {
    const response = await open(path, body, headers);
    const content = await text(response);
    const json = response.headers['content-type']?.includes('json') ? JSON.parse(content) : undefined;
    return { status: response.statusCode, headers: response.headers, content, json };
  }

  const freshLink = async () => (await runCli(['web', '--json'], options.env)).json.data.url;

  return {
    link: reply.data.url,
    origin,
    port,
    send,
    freshLink,
    output: () => output,

    /** What a browser does with a link. */
    async signIn(link?: string) {
      const login = await send('/login', { token: (link ?? (await freshLink())).split('=')[1] });
      const headers = { cookie: login.headers['set-cookie'][0].split(';')[0], 'x-leash-key': login.json.data.key };
      return {
        login,
        headers,
        ask: async (name, input = {}) => (await send(`/api/${name}`, input, headers)).json,
        async listen() {
          const stream = await open('/api/events', {}, headers);
          const pushes = [];
          createInterface({ input: stream })
            .on('error', () => {})
            .on('line', (push) => pushes.push(JSON.parse(push)));
          return { latest: (type) => pushes.findLast((push) => push.type === type), close: () => stream.destroy() };
        },
      };
    },

    async stop(signal: NodeJS.Signals = 'SIGTERM') {
      if (child.exitCode === null && child.signalCode === null)
        await Promise.all([once(child, 'exit'), child.kill(signal)]);
    },
  };
}
