import { type Listed, listModels, proveModel } from '../../chat/model/listing.ts';
import type { ProviderName } from '../../chat/model/names.ts';
import { type Endpoint, parseBaseUrl, providers } from '../../chat/model/providers.ts';
import { loadModel, type Model, type Settings, saveModel, usableSettings } from '../../chat/model/settings.ts';
import type { Connection } from '../../client/connection.ts';
import { invalid, isLeashError } from '../../money/errors.ts';
import { ask, askSecret, tell } from '../prompt.ts';
import { canAsk, whileWaiting } from '../terminal.ts';
import { askFor, choose, heading, numbered, patiently } from './menu.ts';

export interface ModelInput {
  provider?: ProviderName;
  model?: string;
  base_url?: string;
  key_in_file?: boolean;
}

const maxShown = 12;

/** The stored key, which is offered only to the address that it was given for. */
async function keptKey(wallet: Connection, base_url: string): Promise<string | undefined> {
  if (usableSettings(wallet)?.base_url !== base_url) return undefined;
  return (await loadModel(wallet).catch(() => undefined))?.key;
}

async function askEndpoint(wallet: Connection, input: ModelInput, before?: Endpoint): Promise<Endpoint> {
  const provider =
    input.provider ??
    (await choose(
      'Which model should the agent think with?',
      {
        anthropic: 'Claude',
        openai: 'ChatGPT',
        deepseek: 'DeepSeek',
        openrouter: 'OpenRouter',
        'openai-compatible': 'Any OpenAI-compatible URL, such as Ollama on this machine',
      },
      before?.provider,
    ));
  const { keysAt, label } = providers[provider];
  const usualUrl = before?.provider === provider ? before.base_url : providers[provider].baseUrl;
  const base_url = input.base_url ?? (keysAt ? usualUrl : await askFor('Base URL', usualUrl, parseBaseUrl));
  const kept = await keptKey(wallet, base_url);
  if (keysAt)
    tell(`Get a key at ${keysAt}.\n${label} will see the conversation and balances, never the wallet's keys.`);
  const enter = kept ? '; Enter keeps the present one' : keysAt ? '' : '; Enter for none';
  const typed = await ask(`API key for ${new URL(base_url).host} (not shown${enter}): `, { hidden: true });
  return { provider, base_url, key: typed.trim() || kept };
}

/** A long list is narrowed by typing part of a name. */
async function askModel(all: Listed[]): Promise<Listed> {
  if (all.length === 0) return { id: (await ask("The server lists no models. The model's id: ")).trim() };
  heading('Which one?');
  for (let matches = all; ; ) {
    const shown = matches.slice(0, maxShown);
    numbered(shown.map(({ id }) => id));
    if (matches.length > maxShown) tell(`     and ${matches.length - maxShown} more: type part of a name to find them`);
    const typed = await askFor('Choose', '1', (text) => text);
    const picked = shown[Number(typed) - 1] ?? all.find(({ id }) => id === typed);
    if (picked) return picked;
    const found = all.filter(({ id }) => id.toLowerCase().includes(typed.toLowerCase()));
    if (found.length === 0) tell('No model has that number or name.');
    else matches = found;
  }
}

/** Some servers keep no list. Then the real call alone decides. */
function listed(endpoint: Endpoint): Promise<Listed[]> {
  return whileWaiting('Fetching the list', listModels(endpoint)).catch((thrown) => {
    if (isLeashError(thrown) && thrown.reason === 'model-refused') return [];
    throw thrown;
  });
}

async function proven(endpoint: Endpoint, id?: string): Promise<Model> {
  const all = await listed(endpoint);
  const model = id === undefined ? await askModel(all) : (all.find((one) => one.id === id) ?? { id });
  return whileWaiting('Trying the model', proveModel(endpoint, model));
}

async function fromFlags(wallet: Connection, input: ModelInput): Promise<Model> {
  const before = usableSettings(wallet);
  const provider = input.provider ?? before?.provider;
  const same = provider === before?.provider ? before : undefined;
  const id = input.model ?? same?.model;
  if (!provider || !id)
    throw invalid('missing-field', 'Off a terminal, give --provider and --model, and the key on stdin.');
  const base_url = input.base_url ?? same?.base_url ?? providers[provider].baseUrl;
  const piped = await askSecret('API key').catch((thrown) => {
    if (isLeashError(thrown) && thrown.reason === 'missing-secret') return '';
    throw thrown;
  });
  return proven({ provider, base_url, key: piped.trim() || (await keptKey(wallet, base_url)) }, id);
}

/** Asks for whatever `given` leaves open. Nothing is saved until the model has really answered. */
export async function chooseModel(wallet: Connection, given: ModelInput = {}): Promise<Settings> {
  const input = { ...given, base_url: given.base_url === undefined ? undefined : parseBaseUrl(given.base_url) };
  let last: Endpoint | undefined = usableSettings(wallet);
  const asked = async (): Promise<Model> => {
    last = await askEndpoint(wallet, input, last);
    return proven(last, input.model);
  };
  return saveModel(wallet, await (canAsk() ? patiently(asked) : fromFlags(wallet, input)), input.key_in_file);
}
