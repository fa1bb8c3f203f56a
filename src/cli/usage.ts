import type { Field } from '../catalog/fields.ts';
import { type Command, optionOf } from './command.ts';

/** `TO`, `--max`, `--token TOKEN`, `--via auto|0x` */
export function spelling(name: string, field: Field): string {
  if (field.positional) return name.toUpperCase();
  if (field.type === 'flag') return optionOf(name, field);
  const short = field.choices && field.choices.length <= 3 && field.choices.join('|');
  const word = /_(file|cert|key)$/.test(name) ? 'file' : ((field.option ?? name).split('_').at(-1) as string);
  const value = field.type === 'integer' ? 'N' : field.type === 'amount' ? 'AMOUNT' : word.toUpperCase();
  return `${optionOf(name, field)} ${short || value}`;
}

/** A field's description, with the choices that its spelling has no room for. */
export function explanation({ description, choices, positional }: Field): string {
  return choices && (positional || choices.length > 3) ? `${description} One of ${choices.join(', ')}.` : description;
}

/** `send TO [AMOUNT]`: the words, the arguments and the options that cannot be left out. */
export function synopsis({ words, fields }: Command): string {
  const parts = Object.entries(fields)
    .filter(([, field]) => field.positional || field.required)
    .map(([name, field]) => (field.required ? spelling(name, field) : `[${spelling(name, field)}]`));
  return [words, ...parts].join(' ').trim();
}
