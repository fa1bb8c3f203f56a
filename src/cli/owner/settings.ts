import { resolve } from 'node:path';
import { askSecret } from '../prompt.ts';
import { done } from '../show/style.ts';
import { type Flow, previewed, requireKeeper, serve } from './serve.ts';

export const setConfig: Flow = async (context) => {
  const { key, value = '-' } = context.input;
  await requireKeeper(context);
  return serve(context, 'config_set', { key, value: value === '-' ? (await askSecret(`${key}`)).trim() : value });
};

export const setChain: Flow = async (context) => {
  const given = context.input.rpc as string[] | undefined;
  await requireKeeper(context);
  const typed = given?.includes('-') ? (await askSecret('RPC URL')).trim().split(/\s+/) : [];
  const rpc = given && [...new Set(given.flatMap((url) => (url === '-' ? typed : [url])))];
  return serve(context, 'chain_set', { ...context.input, rpc });
};

/** The keeper has a working folder of its own. */
export const backUp: Flow = (context) => serve(context, 'backup', { file: resolve(context.input.file as string) });

export const unfreeze: Flow = async (context) => {
  const reply = await previewed('unfreeze', 'unfreeze the wallet')(context);
  return reply.ok && !context.input.preview ? { ...reply, text: done('Payments can flow again.') } : reply;
};
