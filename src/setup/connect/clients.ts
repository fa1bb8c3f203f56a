import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { invalid } from '../../money/errors.ts';
import { harnessFiles, harnessHome } from './harness.ts';
import { mergeJson, mergeYaml, toYaml } from './merge.ts';

/** How a client starts `leash mcp`. It names the token's file and never holds the token. */
export interface Launch {
  /** The server's name in the client. */
  name: string;
  command: string;
  args: string[];
  env: { LEASH_HOME: string; LEASH_TOKEN_FILE: string };
}

export interface ConfigFile {
  path: string;
  /** What to paste in by hand. */
  snippet: string;
  /** The whole file with the snippet merged in; `text` is empty if there is no such file yet. */
  merge(text: string): string;
}

export interface Client {
  title: string;
  level: 1 | 2;
  /** Why it has that level. */
  protection: string;
  /** `path` is the owner's `--file`. */
  files(launch: Launch, path?: string): ConfigFile[];
  next(launch: Launch): string[];
}

const httpPort = 8765;

const jsonAt =
  (usualPath: () => string): Client['files'] =>
  ({ name, ...entry }, path = usualPath()) => [
    {
      path,
      snippet: JSON.stringify({ mcpServers: { [name]: entry } }, null, 2),
      merge: (text) => mergeJson(path, text, name, entry),
    },
  ];

function librechatFile({ name, ...launch }: Launch, path = resolve('librechat.yaml')): ConfigFile[] {
  // LibreChat's own timeout is shorter than a wait for a receipt.
  const entry = { type: 'stdio', ...launch, timeout: 60_000, serverInstructions: true };
  const merge = (text: string): string => {
    if (text.trim()) return mergeYaml(path, text, name, entry);
    throw invalid(
      'config-missing',
      `There is no ${path}. Run this in LibreChat's folder, or name its file with --file.`,
    );
  };
  return [{ path, snippet: toYaml({ mcpServers: { [name]: entry } }).trimEnd(), merge }];
}

const desktopFolder = (): string =>
  process.platform === 'darwin' ? join(homedir(), 'Library/Application Support') : join(homedir(), '.config');

const hasShell =
  'It has a shell as you, so it could replace this program or read a passphrase file. Keep the balance small, or run the keeper as another user (`leash service install`).';
const onlyTools =
  'It has only tools, so every limit holds, as long as you give it no other tool that reaches a shell or your files.';
const shared = `${onlyTools} Everyone who may use this server there spends as the same agent.`;

export const clients = {
  'claude-code': {
    title: 'Claude Code',
    level: 1,
    protection: hasShell,
    files: jsonAt(() => resolve('.mcp.json')),
    next: ({ name }) => [`Start Claude Code in this folder and approve the server "${name}".`],
  },
  'claude-desktop': {
    title: 'Claude Desktop',
    level: 2,
    protection: onlyTools,
    files: jsonAt(() => join(desktopFolder(), 'Claude/claude_desktop_config.json')),
    next: () => ['Quit Claude Desktop and start it again.'],
  },
  cursor: {
    title: 'Cursor',
    level: 1,
    protection: hasShell,
    files: jsonAt(() => resolve('.cursor/mcp.json')),
    next: ({ name }) => [`Open this folder in Cursor and enable "${name}" in its MCP settings.`],
  },
  librechat: {
    title: 'LibreChat',
    level: 2,
    protection: shared,
    files: librechatFile,
    next: () => ['Restart LibreChat. In a container it cannot start this program: use `leash mcp --http` instead.'],
  },
  'open-webui': {
    title: 'Open WebUI',
    level: 2,
    protection: shared,
    files: () => [],
    next: ({ args, env }) => [
      `Keep this running: leash ${args.slice(1).join(' ')} --http ${httpPort}`,
      'Open WebUI keeps no file for this. As its admin, add a tool server under Integrations, of type MCP (Streamable HTTP).',
      `URL: http://127.0.0.1:${httpPort}/mcp (a container reaches this only with --network=host)`,
      `Auth: Bearer, with the key in ${env.LEASH_TOKEN_FILE}`,
    ],
  },
  'deepseek-harness': {
    title: 'DeepSeek Harness',
    level: 2,
    protection: 'In this profile it has only the wallet, so every limit holds. Its other profiles have a shell as you.',
    files: (launch, folder = join(harnessHome(), 'profiles', launch.name)) => harnessFiles(launch, folder),
    next: ({ name, args }) => [
      `Check the profile, and again after each upgrade of the harness: leash verify --dsh ${args.slice(2).join(' ')}`.trim(),
      `Use it: dsh --profile ${name} "how much is left?"`,
    ],
  },
} satisfies Record<string, Client>;

export type ClientName = keyof typeof clients;
