import { dirname, join } from 'node:path';
import type { Connection } from '../../client/connection.ts';
import { invalid, isLeashError } from '../../money/errors.ts';
import { inert } from '../../money/text.ts';
import { readStored, writeStored } from '../stored.ts';
import { isKeyRef, type KeyRef, keyPlace, readKey, removeKey, storeKey } from './keys.ts';
import { providerNames } from './names.ts';
import { type Endpoint, providers } from './providers.ts';

export interface Model extends Endpoint {
  model: string;
  context_tokens: number;
}

export interface Settings extends Omit<Model, 'key'> {
  key_ref?: KeyRef;
}

/** The sandbox shares the real wallet's model, so the choice outlives a reset and carries over. */
const folderOf = ({ home, sandbox }: Connection): string => join(sandbox ? dirname(home) : home, 'chat');
const fileOf = (wallet: Connection): string => join(folderOf(wallet), 'model.json');

function readSettings(wallet: Connection): Settings | undefined {
  const isWhole = ({ provider, model, base_url, context_tokens, key_ref }: Partial<Settings>): boolean =>
    providerNames.some((name) => name === provider) &&
    typeof model === 'string' &&
    URL.canParse(String(base_url)) &&
    typeof context_tokens === 'number' &&
    (!key_ref || isKeyRef(key_ref));
  return readStored(fileOf(wallet), isWhole, 'Run `leash model` to choose again.');
}

/** For choosing a model, which is also the remedy for a damaged file. */
export function usableSettings(wallet: Connection): Settings | undefined {
  try {
    return readSettings(wallet);
  } catch (thrown) {
    if (isLeashError(thrown) && thrown.reason === 'file-damaged') return undefined;
    throw thrown;
  }
}

export function requireSettings(wallet: Connection): Settings {
  const settings = readSettings(wallet);
  if (settings) return settings;
  throw invalid('no-model', 'No model is set. Choose one with `leash model`.', { suggested_command: 'leash model' });
}

export async function loadModel(wallet: Connection): Promise<Model> {
  const { key_ref, ...settings } = requireSettings(wallet);
  return { ...settings, key: key_ref && (await readKey(folderOf(wallet), key_ref)) };
}

export async function saveModel(wallet: Connection, { key, ...model }: Model, keyInFile = false): Promise<Settings> {
  const folder = folderOf(wallet);
  const before = usableSettings(wallet)?.key_ref;
  const settings = { ...model, key_ref: key ? await storeKey(folder, key, keyInFile) : undefined };
  writeStored(fileOf(wallet), settings);
  if (before) await removeKey(folder, before);
  return settings;
}

export const modelLabel = ({ model, provider }: Settings): string =>
  `${inert(model, 80)} (${providers[provider].label})`;

/** Where the key is kept, in words. */
export function whereKeyIs(wallet: Connection, { key_ref }: Settings): string | undefined {
  return key_ref && keyPlace(folderOf(wallet), key_ref);
}
