// JSON leaves these as they are, and a terminal would act on them: C1 controls, and marks that reorder or hide text.
const active = /[\u007f-\u009f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]|\udb40[\udc00-\udc7f]/g;

const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** One line of JSON that parses to the same value and is safe to print. */
export function jsonLine(value: unknown): string {
  return `${JSON.stringify(value).replace(active, (found) => found.split('').map(escapeUnit).join(''))}\n`;
}
