import { once } from 'node:events';
import { succeeded } from '../../catalog/envelope.ts';
import type { AuditEntry } from '../../catalog/owner-results.ts';
import { jsonLine } from '../../client/json-line.ts';
import { dataOf, ownerCall } from '../../client/owner.ts';
import { inert } from '../../money/text.ts';
import { withPassphrase } from '../passphrase.ts';
import { type Flow, requireKeeper } from './serve.ts';

const columns = ['seq', 'at', 'type', 'agent', 'account', 'chain', 'data', 'mac'] as const;

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
function csvCell(value: unknown): string {
  const text = typeof value === 'object' ? jsonLine(value).trimEnd() : inert(`${value}`);
  return `"${text.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
}

export const csvLine = (entry: AuditEntry): string =>
  `${columns.map((key) => csvCell(entry[key] ?? '')).join(',')}\r\n`;

async function print(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

/** Prints page by page, so a log of any length fits in memory. With `--json` it is one reply, as always. */
export const exportAudit: Flow = async (context) => {
  const { after, format } = context.input as { after?: number; format?: string };
  const page = (from: number | undefined, passphrase: string) =>
    ownerCall(context.connection, 'audit_export', { after: from }, passphrase);
  await requireKeeper(context);
  let known = '';
  const first = await withPassphrase(context, 'export the audit log', (passphrase) => {
    known = passphrase;
    return page(after, passphrase);
  });
  if (!first.ok) return first;
  if (format === 'csv' && !context.json) await print(`${columns.join(',')}\r\n`);
  const all: AuditEntry[][] = [];
  for (let { entries, next } = first.data; ; { entries, next } = dataOf(await page(next, known))) {
    if (context.json) all.push(entries);
    else await print(entries.map(format === 'csv' ? csvLine : jsonLine).join(''));
    if (next === null) return { ...succeeded(context.name, { entries: all.flat(), next }), text: '' };
  }
};
