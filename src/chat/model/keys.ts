import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { invalid } from '../../money/errors.ts';
import { readIfThere, writePrivately } from '../stored.ts';

export type KeyStore = 'keychain' | 'secret-service' | 'file';

const service = 'leash-model';
const toolTimeoutMs = 60_000;
const keyFile = (folder: string, id: string): string => join(folder, `model-${id}.key`);

/** A tool's output, or nothing if it is missing or fails. A key goes only on its stdin. */
function run(command: string, args: string[], stdin = ''): Promise<string | undefined> {
  return new Promise((resolve) => {
    const child = execFile(command, args, { timeout: toolTimeoutMs }, (error, out) =>
      resolve(error ? undefined : out.trim()),
    );
    child.stdin?.on('error', () => undefined).end(stdin);
  });
}

interface Store {
  put(folder: string, id: string, key: string): unknown;
  get(folder: string, id: string): Promise<string | undefined>;
  remove(folder: string, id: string): unknown;
  place(folder: string, id: string): string;
}

const stores: Record<KeyStore, Store> = {
  keychain: {
    // `-i` reads the command from stdin. `checkEndpoint` has ruled out quotes and line ends in the key.
    put: (_, id, key) => run('security', ['-i'], `add-generic-password -U -s ${service} -a ${id} -w "${key}"\n`),
    get: (_, id) => run('security', ['find-generic-password', '-s', service, '-a', id, '-w']),
    remove: (_, id) => run('security', ['delete-generic-password', '-s', service, '-a', id]),
    place: () => 'the macOS Keychain',
  },
  'secret-service': {
    put: (_, id, key) =>
      run('secret-tool', ['store', '--label=Leash model key', 'service', service, 'account', id], key),
    get: (_, id) => run('secret-tool', ['lookup', 'service', service, 'account', id]),
    remove: (_, id) => run('secret-tool', ['clear', 'service', service, 'account', id]),
    place: () => "the Secret Service (your desktop's keyring)",
  },
  file: {
    put: (folder, id, key) => writePrivately(keyFile(folder, id), `${key}\n`),
    get: async (folder, id) => readIfThere(keyFile(folder, id))?.trim(),
    remove: (folder, id) => rmSync(keyFile(folder, id), { force: true }),
    place: (folder, id) => `${keyFile(folder, id)}, a file that only you can read`,
  },
};

/** Each key has a name of its own, so a change that is cut short never pairs one provider with another's key. */
export interface KeyRef {
  store: KeyStore;
  id: string;
}

export const isKeyRef = (ref: KeyRef): boolean => Object.hasOwn(stores, ref.store) && /^[0-9a-f]+$/.test(ref.id);

/** Keeps the key in the system's store if it reads back from there, and otherwise in a private file. */
export async function storeKey(folder: string, key: string, fileOnly: boolean): Promise<KeyRef> {
  const id = crypto.randomUUID().slice(0, 8);
  const store = process.platform === 'darwin' ? 'keychain' : 'secret-service';
  if (!fileOnly) {
    await stores[store].put(folder, id, key);
    if ((await stores[store].get(folder, id)) === key) return { store, id };
  }
  stores.file.put(folder, id, key);
  return { store: 'file', id };
}

export async function readKey(folder: string, ref: KeyRef): Promise<string> {
  const key = await stores[ref.store].get(folder, ref.id);
  if (key) return key;
  const message = `The model's key cannot be read from ${keyPlace(folder, ref)}. Run \`leash model\` to give it again; for cron, where a keyring is closed, add --key-in-file.`;
  throw invalid('model-key-unreadable', message, { suggested_command: 'leash model' });
}

export const removeKey = (folder: string, { store, id }: KeyRef): unknown => stores[store].remove(folder, id);
export const keyPlace = (folder: string, { store, id }: KeyRef): string => stores[store].place(folder, id);
