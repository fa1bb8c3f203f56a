import { connect } from 'node:net';

// Each call has a connection of its own: a reused one that the keeper had closed would look like a lost reply.
// Both ways give as much of the reply's body as came, or nothing if no connection was made, so nothing was sent.

export interface Message {
  path: string;
  headers: Record<string, string>;
  body: string;
  signal?: AbortSignal;
}

/** Longer than any wait that the keeper accepts. */
const replyTimeoutMs = 15 * 60_000;

/** Written out because Node's HTTP client costs a new process 5 ms. In HTTP/1.0 the body runs to the close. */
export function overSocket(socketPath: string, { path, headers, body, signal }: Message): Promise<string | undefined> {
  const all = { ...headers, host: 'localhost', 'content-length': Buffer.byteLength(body) };
  const head = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return new Promise((resolve) => {
    let chunks: Buffer[] | undefined;
    const socket = connect({ path: socketPath, signal, timeout: replyTimeoutMs }, () => {
      chunks = [];
      socket.write(`POST ${path} HTTP/1.0\r\n${head.join('')}\r\n${body}`);
    });
    const finish = (): void => {
      const reply = chunks && Buffer.concat(chunks).toString();
      resolve(reply?.slice(reply.indexOf('\r\n\r\n') + 4));
      socket.destroy();
    };
    socket.on('data', (chunk) => chunks?.push(chunk));
    for (const ending of ['end', 'error', 'timeout']) socket.on(ending, finish);
  });
}

export function overNetwork(url: URL, { path, headers, body, signal }: Message): Promise<string | undefined> {
  const secure = url.protocol === 'https:';
  const { request } = secure ? process.getBuiltinModule('node:https') : process.getBuiltinModule('node:http');
  const address = {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: url.port,
    path: url.pathname.replace(/\/$/, '') + path,
  };
  return new Promise((resolve) => {
    let text: string | undefined;
    const finish = (): void => resolve(text);
    const options = { ...address, method: 'POST', headers, agent: false, timeout: replyTimeoutMs, signal };
    const outgoing = request(options, (response) => {
      response.setEncoding('utf8').on('data', (chunk: string) => {
        text += chunk;
      });
      response.on('error', finish).on('end', finish);
    });
    outgoing.on('socket', (socket) =>
      socket.once(secure ? 'secureConnect' : 'connect', () => {
        text = '';
      }),
    );
    outgoing.on('timeout', () => outgoing.destroy()).on('error', finish);
    outgoing.end(body);
  });
}
