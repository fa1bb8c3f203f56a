import type { Envelope } from '../../catalog/envelope.ts';
import type { Payment } from '../../catalog/payment.ts';
import { alignRows, isPayment, paymentHeadline, paymentRows } from '../../client/describe.ts';
import { inert } from '../../money/text.ts';
import type { ChatEvent } from '../events.ts';
import { Margin } from './margin.ts';

export type Paint = (colour: 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan', text: string) => string;

export interface Look {
  paint: Paint;
  /** Adapts the commands that our own sentences advise to the wallet in use. */
  advise(text: string): string;
}

const frames = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const frameMs = 120;
/** The headline says the rest, and `leash payment status` has everything. */
const leftOut = ['From', 'Block', 'Usually', 'Replay', 'Owner'];

export const briefRows = (payment: Payment): string[] =>
  alignRows(paymentRows(payment).filter(([label]) => !leftOut.includes(label)));

/** Prints a turn's events. Only the keeper's words and our own ever start at the left edge. */
export class Screen {
  showReasoning = false;
  private flowing?: { type: 'text' | 'reasoning'; margin: Margin };
  private spinner?: NodeJS.Timeout;
  private spinning = false;

  constructor(readonly look: Look) {}

  readonly show = (event: ChatEvent): void => {
    const { paint, advise } = this.look;
    if (event.type === 'text' || (event.type === 'reasoning' && this.showReasoning)) this.flow(event.type, event.text);
    else if (event.type === 'tool') this.line(paint('dim', this.toolLine(event.line, event.refusal)));
    else if (event.type === 'payment') this.line(this.payment(event.envelope));
    else if (event.type === 'notice') this.line(paint('yellow', advise(inert(event.text, 1000))));
    else if (event.type === 'error') this.line(`${paint('red', 'Error:')} ${advise(inert(event.message, 1000))}`);
  };

  line(text = ''): void {
    this.finish();
    process.stdout.write(`${text}\n`);
  }

  /** Ends whatever is half printed. */
  finish(): void {
    if (this.spinning) process.stdout.write('\r\x1b[K');
    this.spinning = false;
    if (this.flowing) this.print(this.flowing.type, this.flowing.margin.end());
    this.flowing = undefined;
  }

  /** Turns the sign of life on or off. It shows only while no text is streaming. */
  working(on: boolean): void {
    clearInterval(this.spinner);
    this.finish();
    if (!on || !process.stdout.isTTY || process.env.TERM === 'dumb') return;
    let frame = 0;
    this.spinner = setInterval(() => {
      if (this.flowing) return;
      this.spinning = true;
      process.stdout.write(`\r${this.look.paint('dim', `${frames[frame++ % frames.length]} working (Ctrl-C stops)`)}`);
    }, frameMs);
  }

  private flow(type: 'text' | 'reasoning', piece: string): void {
    if (this.flowing?.type !== type) {
      this.finish();
      const mark = type === 'text' ? this.look.paint('cyan', '│ ') : '┆ ';
      this.flowing = { type, margin: new Margin(mark, () => Math.min(this.columns(), 100) - 3) };
    }
    this.print(type, this.flowing.margin.add(piece));
  }

  private print(type: 'text' | 'reasoning', text: string): void {
    process.stdout.write(type === 'reasoning' ? this.look.paint('dim', text) : text);
  }

  private columns(): number {
    return Math.max(process.stdout.columns || 80, 10);
  }

  /** Its arguments are the model's, so it is cut to what the terminal will not wrap. */
  private toolLine(line: string, refusal?: string): string {
    const text = refusal ? `${line}: ${refusal}` : line;
    const margin = new Margin('  · ', () => this.columns() - 5);
    const [first = '', ...rest] = (margin.add(inert(text, 1000)) + margin.end()).trimEnd().split('\n');
    return refusal
      ? [first, ...rest.map((more) => more.replace('·', ' '))].join('\n')
      : first + (rest.length > 0 ? '…' : '');
  }

  private payment(envelope: Envelope<Payment>): string {
    const { paint, advise } = this.look;
    const { data } = envelope;
    const unsure = envelope.ok
      ? envelope.data.status === 'pending'
      : envelope.error === 'outcome_unknown' || data?.status === 'awaiting_approval';
    const [colour, mark] = unsure
      ? (['yellow', '…'] as const)
      : envelope.ok
        ? (['green', '✓'] as const)
        : (['red', '✗'] as const);
    const headline = isPayment(data) ? paymentHeadline(data) : unsure ? 'Not known yet' : 'Not sent';
    const margin = new Margin('  ', () => this.columns() - 3);
    const why = envelope.ok ? [] : [(margin.add(advise(envelope.message)) + margin.end()).trimEnd()];
    const rows = isPayment(data) && (envelope.ok || data.tx_hash) ? briefRows(data) : [];
    return [paint(colour, `${mark} ${headline}`), ...why, ...rows.map((row) => paint('dim', row))].join('\n');
  }
}
