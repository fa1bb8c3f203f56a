import { configKeys, type OwnerInput } from '../../catalog/owner-operations.ts';
import type { OwnerResults } from '../../catalog/owner-results.ts';
import { invalid } from '../../money/errors.ts';
import type { Keeper } from '../keeper.ts';
import { accountNamed, chainNamed, type Settings } from '../settings.ts';
import { changeVault } from './change.ts';
import { hostOf, parseServiceUrl } from './urls.ts';

type Config = OwnerResults['config_show'];

const isDefault = (key: string): boolean => key.startsWith('default-');
const isApiKey = (key: string): boolean => key.endsWith('-key');

/** As much of a setting as may be shown or recorded. */
function shown(key: string, value: string): string {
  if (isDefault(key)) return value;
  return isApiKey(key) ? '(hidden)' : hostOf(value);
}

function parseSetting(settings: Settings, key: string, typed: string): string {
  if (key === 'default-chain') return chainNamed(settings, typed).name;
  if (key === 'default-account') return accountNamed(settings, typed).name;
  if (!isApiKey(key)) return parseServiceUrl(typed);
  if (/^[!-~]{1,512}$/.test(typed.trim())) return typed.trim();
  throw invalid('bad-key', 'An API key is one word of at most 512 plain characters.');
}

export function showConfig({ vault }: Keeper): Config {
  const { config } = vault.contents;
  return { settings: Object.fromEntries(configKeys.map((key) => [key, config[key] ? shown(key, config[key]) : null])) };
}

export function setConfig(keeper: Keeper, { key, value: typed }: OwnerInput<'config_set'>): Config {
  const value = parseSetting(keeper.settings, key, typed);
  changeVault(keeper, 'config_set', { key, value: shown(key, value) }, (draft) => {
    draft.config[key] = value;
  });
  return showConfig(keeper);
}

export function unsetConfig(keeper: Keeper, { key }: OwnerInput<'config_unset'>): Config {
  if (isDefault(key))
    throw invalid('setting-required', `There is always a ${key}. Change it with \`leash config set\`.`);
  changeVault(keeper, 'config_unset', { key }, (draft) => {
    delete draft.config[key];
  });
  return showConfig(keeper);
}
