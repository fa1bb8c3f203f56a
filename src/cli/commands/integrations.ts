import { succeeded } from '../../catalog/envelope.ts';
import { connectionFromEnv } from '../../client/connection.ts';
import { invalid } from '../../money/errors.ts';
import { type Command, command } from '../command.ts';

const tlsFields = {
  tls_cert: { type: 'text', description: 'A certificate file; needed off loopback.' },
  tls_key: { type: 'text', description: "That certificate's key file." },
} as const;

const mcp = command({
  words: 'mcp',
  group: 'surface',
  summary: 'Serve the agent operations over MCP, on stdio or HTTP.',
  fields: {
    http: {
      type: 'integer',
      description: "Serve HTTP on this port; each caller brings an agent's token.",
      max: 65_535,
    },
    host: { type: 'text', description: 'The address to serve on (127.0.0.1).' },
    allow_host: { type: 'list', description: 'Also answer to this name, as a proxy or tunnel sends it.' },
    ...tlsFields,
  },
  examples: ['mcp', 'mcp --http 8765', 'mcp --http 8765 --host 0.0.0.0 --tls-cert cert.pem --tls-key key.pem'],
  async run({ name, input, connection }) {
    const { http: port, host = '127.0.0.1', allow_host: allowedHosts = [], tls_cert: cert, tls_key: key } = input;
    if (port === undefined) {
      if (Object.keys(input).length > 0) throw invalid('missing-field', 'Those options go with --http PORT.');
      (await import('../../mcp/launch.ts')).loadStdioServer().serveOnStdio(() => connectionFromEnv(connection));
      return undefined;
    }
    if (!cert !== !key) throw invalid('missing-field', '--tls-cert and --tls-key go together.');
    const { serveOnHttp } = await import('../../mcp/mcp-http.entry.ts');
    const url = await serveOnHttp(connection, {
      host,
      port,
      allowedHosts,
      tls: cert && key ? { cert, key } : undefined,
    });
    return { ...succeeded(name, { url }), text: `Serving MCP at ${url}. Ctrl-C stops it.` };
  },
});

const connect = command({
  words: 'connect',
  group: 'surface',
  summary: 'Pair an MCP client, and print or write its configuration.',
  fields: {
    client: {
      type: 'text',
      positional: true,
      required: true,
      description: 'The client.',
      choices: ['claude-code', 'claude-desktop', 'cursor', 'librechat', 'open-webui', 'deepseek-harness'],
    },
    write: { type: 'flag', description: "Merge it into the client's file." },
    file: { type: 'text', description: "That file, or the harness's profile folder, if not in the usual place." },
    agent: { type: 'text', description: "The agent's name; default: the client's.", max: 64 },
    rotate: { type: 'flag', description: 'Replace the token of an agent that has that name.' },
  },
  examples: ['connect claude-desktop --write', 'connect cursor --agent researcher', 'connect claude-code --sandbox'],
  run: async (context) => (await import('../integrations.entry.ts')).connect(context),
});

const skill = command({
  words: 'skill',
  group: 'surface',
  summary: 'Print a SKILL.md that teaches an agent with a shell to use the wallet.',
  fields: {},
  examples: ['skill > ~/.claude/skills/leash/SKILL.md'],
  async run({ name, connection }) {
    const text = (await import('../integrations.entry.ts')).skillText(connection.sandbox ? 'leash --sandbox' : 'leash');
    return { ...succeeded(name, { skill: text }), text: text.trimEnd() };
  },
});

const serviceInstall = command({
  words: 'service install',
  group: 'owner',
  summary: 'Write a systemd or launchd service that unlocks the wallet after every reboot.',
  fields: {
    listen: { type: 'text', description: 'Serve agents on HOST:PORT, or on a loopback PORT.' },
    ...tlsFields,
    manager: { type: 'text', description: "Default: this system's.", choices: ['systemd', 'launchd'] },
    dir: { type: 'text', description: 'Write the unit and the passphrase file in this folder instead.' },
  },
  examples: ['service install --listen 4748', 'service install --manager launchd --dir staging'],
  run: async (context) => (await import('../integrations.entry.ts')).service(context),
});

export const integrationCommands: Command[] = [mcp, connect, skill, serviceInstall];
