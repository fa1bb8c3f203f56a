import type { ChatEvent } from '../events.ts';
import { columns, hanging, type Look, paymentLines, toolLine } from './lines.ts';
import { Margin } from './margin.ts';

const frames = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const frameMs = 120;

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
    else if (event.type === 'tool') this.line(paint('dim', toolLine(event.line, event.refusal)));
    else if (event.type === 'payment') this.line(paymentLines(event.envelope, this.look));
    else if (event.type === 'notice') this.line(paint('yellow', hanging('', advise(event.text))));
    else if (event.type === 'error') this.line(paint('red', hanging('Error: ', advise(event.message))));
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
      this.flowing = { type, margin: new Margin(mark, () => Math.min(columns(), 100) - 3) };
    }
    this.print(type, this.flowing.margin.add(piece));
  }

  private print(type: 'text' | 'reasoning', text: string): void {
    process.stdout.write(type === 'reasoning' ? this.look.paint('dim', text) : text);
  }
}
