import { normalDecimal } from '../money/amount.ts';
import { invalid } from '../money/errors.ts';
import { didYouMean, lookUp, quoted } from '../money/text.ts';

/** One input of an operation. Plain data, so that the CLI reads the catalog without loading a schema library. */
export interface Field {
  /** An `amount` is a decimal in a string; a `list` holds strings. */
  type: 'text' | 'amount' | 'integer' | 'flag' | 'list';
  description: string;
  required?: boolean;
  /** On the command line it is an argument, in the order declared, not an option. */
  positional?: boolean;
  /** The option's name, where it is not the field's with dashes. */
  option?: string;
  choices?: readonly string[];
  /** The largest integer, or the longest text. */
  max?: number;
  /** Never echoed or recorded; the CLI takes it from a prompt or stdin. */
  secret?: boolean;
}

export type Fields = Readonly<Record<string, Field>>;

type ValueOf<F extends Field> = F extends { choices: readonly (infer Choice)[] }
  ? Choice
  : { text: string; amount: string; integer: number; flag: boolean; list: string[] }[F['type']];

export type InputOf<F extends Fields> = {
  -readonly [K in keyof F as F[K] extends { required: true } ? K : never]: ValueOf<F[K]>;
} & { -readonly [K in keyof F as F[K] extends { required: true } ? never : K]?: ValueOf<F[K]> };

const defaultMaxLength = 2048;
const maxListLength = 32;

/** What a field wants, if `value` is not that. */
function wanted(field: Field, value: unknown): string | undefined {
  const max = field.max ?? (field.type === 'integer' ? Number.MAX_SAFE_INTEGER : defaultMaxLength);
  const isText = (item: unknown): item is string => typeof item === 'string' && item.length <= max;
  switch (field.type) {
    case 'flag':
      return typeof value === 'boolean' ? undefined : 'true or false';
    case 'integer':
      return typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= max
        ? undefined
        : `a whole number from 0 to ${max}`;
    case 'amount':
      return isText(value) && normalDecimal(value) !== undefined
        ? undefined
        : 'a decimal in a string, such as "1.5" or "1000", with no sign, comma, exponent or unit';
    case 'list':
      return Array.isArray(value) && value.length <= maxListLength && value.every(isText)
        ? undefined
        : `a list of at most ${maxListLength} strings, each of at most ${max} characters`;
    case 'text':
      if (field.choices) return field.choices.includes(value as string) ? undefined : field.choices.join(' or ');
      return isText(value) ? undefined : `text of at most ${max} characters`;
  }
}

/** Checks input from any surface. A null counts as left out, since some models cannot leave a field out. */
export function checkInput<F extends Fields>(fields: F, input: unknown): InputOf<F> {
  if (typeof input !== 'object' || input === null || Array.isArray(input)) {
    throw invalid('bad-input', 'The input must be an object of named fields.');
  }
  const checked: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(input)) {
    const field = lookUp(fields, name);
    if (!field) {
      throw invalid('unknown-field', `There is no field ${quoted(name)}.${didYouMean(name, Object.keys(fields))}`);
    }
    if (value === null || value === undefined) continue;
    const want = wanted(field, value);
    if (want) {
      const plain = !field.secret && typeof value !== 'object';
      const got = plain ? `, not ${typeof value === 'string' ? quoted(value) : `the ${typeof value} ${value}`}` : '';
      throw invalid(field.type === 'amount' ? 'bad-amount' : 'bad-field', `${name} must be ${want}${got}.`);
    }
    checked[name] = value;
  }
  for (const [name, field] of Object.entries(fields)) {
    if (field.required && !(name in checked))
      throw invalid('missing-field', `${name} is missing. ${field.description}`);
  }
  return checked as InputOf<F>;
}

export interface InputSchema {
  type: 'object';
  properties: Record<string, { type: string; description?: string; enum?: string[]; items?: { type: 'string' } }>;
  required?: string[];
  additionalProperties: false;
}

/** The JSON Schema that tools show to a model. */
export function inputSchema(fields: Fields): InputSchema {
  const types = { text: 'string', amount: 'string', integer: 'integer', flag: 'boolean', list: 'array' };
  const properties: InputSchema['properties'] = {};
  for (const [name, { type, description, choices }] of Object.entries(fields)) {
    properties[name] = { type: types[type], description };
    if (choices) properties[name].enum = [...choices];
    if (type === 'list') properties[name].items = { type: 'string' };
  }
  const required = Object.keys(fields).filter((name) => fields[name]?.required);
  return { type: 'object', properties, ...(required.length > 0 && { required }), additionalProperties: false };
}
