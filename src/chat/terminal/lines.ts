import type { Envelope } from '../../catalog/envelope.ts';
import type { Payment } from '../../catalog/payment.ts';
import { isPayment, paymentHeadline, paymentRows } from '../../client/describe.ts';
import { inert } from '../../money/text.ts';
import { Margin } from './margin.ts';

export type Paint = (colour: 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan', text: string) => string;

export interface Look {
  paint: Paint;
  /** Adapts the commands that our own sentences advise to the wallet in use. */
  advise(text: string): string;
}

/** A memo is the model's text. The headline says the rest, and `leash payment status` has everything. */
const leftOut = ['Memo', 'From', 'Block', 'Usually', 'Replay', 'Owner'];

export const columns = (): number => Math.max(process.stdout.columns || 120, 24);

/** Inert text after `lead`, broken between words, with its later lines indented as far. */
export function hanging(lead: string, text: string): string {
  const indent = ' '.repeat(lead.length);
  const margin = new Margin(indent, () => columns() - lead.length - 1);
  return lead + (margin.add(inert(text, 1000)) + margin.end()).trim();
}

export function briefRows(payment: Payment): string[] {
  const rows = paymentRows(payment).filter(([label]) => !leftOut.includes(label));
  const width = Math.max(...rows.map(([label]) => label.length));
  return rows.map(([label, value]) => hanging(`  ${label.padEnd(width)}  `, value));
}

/** A call takes one line; only the reason for a refusal may run on. */
export function toolLine(line: string, refusal?: string): string {
  if (refusal) return hanging('  · ', `${line}: ${refusal}`);
  return hanging('  · ', line).replace(/\n.*/s, '…');
}

export function paymentLines(envelope: Envelope<Payment>, { paint, advise }: Look): string {
  const { data } = envelope;
  const unsure = envelope.ok
    ? envelope.data.status === 'pending'
    : envelope.error === 'outcome_unknown' || data?.status === 'awaiting_approval';
  const headline = isPayment(data) ? paymentHeadline(data) : unsure ? 'Not known yet' : 'Not sent';
  const mark = unsure ? '… ' : envelope.ok ? '✓ ' : '✗ ';
  const rows = isPayment(data) && (envelope.ok || data.tx_hash) ? briefRows(data) : [];
  return [
    paint(unsure ? 'yellow' : envelope.ok ? 'green' : 'red', hanging(mark, headline)),
    ...(envelope.ok ? [] : [hanging('  ', advise(envelope.message))]),
    ...rows.map((row) => paint('dim', row)),
  ].join('\n');
}
