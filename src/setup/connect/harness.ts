import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Document, isMap, isSeq, parseDocument } from 'yaml';
import { agentRules } from '../../catalog/skill.ts';
import type { ConfigFile, Launch } from './clients.ts';
import { pinnedConfig, rowsOff, walletRow } from './harness-rows.ts';
import { toYaml, unmergeable } from './merge.ts';

export const harnessHome = (): string => process.env.DSH_HOME || join(homedir(), '.dsh');

/** The harness's YAML holds `!!js` expressions. They stay text, marked so that none passes for a fixed value. */
export function parseHarnessYaml(text: string): Document {
  class Expression {
    constructor(readonly js: string) {}
    toString = (): string => this.js;
  }
  const resolve = (js: string): Expression => new Expression(js);
  const identify = (value: unknown): boolean => value instanceof Expression;
  return parseDocument(text, { customTags: [{ tag: 'tag:yaml.org,2002:js', resolve, identify }] });
}

function patchesFor({ name, ...launch }: Launch): { id?: string; [key: string]: unknown }[] {
  // The harness does not pass a server's instructions on to the model.
  const persona = ["You handle payments through the Leash wallet, within its owner's limits.", ...agentRules].join(
    '\n',
  );
  return [
    ...rowsOff.map((id) => ({ id, disabled: true })),
    ...Object.entries(pinnedConfig).map(([id, config]) => ({ id, config })),
    { id: 'system-prompt', config: { persona } },
    {
      insert: [{ ...walletRow, config: { serverName: name, transport: 'stdio', ...launch, failOnStartupError: true } }],
    },
  ];
}

/** Replaces our own patches and keeps the owner's others, such as a choice of model. */
function mergePatches(path: string, text: string, patches: ReturnType<typeof patchesFor>): string {
  if (!text.trim()) return toYaml(patches);
  const document = parseHarnessYaml(text);
  const list = document.contents;
  if (document.errors.length > 0 || !isSeq(list)) throw unmergeable(path, 'is not a YAML list of patches');
  const isOurs = (item: unknown): boolean =>
    isMap(item) &&
    (item.getIn(['insert', 0, 'id']) === walletRow.id || patches.some(({ id }) => id && id === item.get('id')));
  list.items = [...list.items.filter((item) => !isOurs(item)), ...patches.map((patch) => document.createNode(patch))];
  list.flow = false;
  return document.toString({ lineWidth: 0 });
}

/** A profile of its own, in which the wallet is the model's only tool. */
export function harnessFiles(launch: Launch, folder: string): ConfigFile[] {
  const bundles = ['@deepseek-ai/dsh-base', '@deepseek-ai/dsh-headless'];
  const manifest = JSON.stringify(
    { name: `dsh-profile-${launch.name}`, private: true, dsh: { profile: { bundles } } },
    null,
    2,
  );
  const patches = patchesFor(launch);
  const path = join(folder, 'cordis.patch.yml');
  return [
    { path: join(folder, 'package.json'), snippet: manifest, merge: (text) => text || `${manifest}\n` },
    { path, snippet: toYaml(patches).trimEnd(), merge: (text) => mergePatches(path, text, patches) },
  ];
}
