import { inert } from '../../money/text.ts';

/** Errs on the wide side: a line that is too short is harmless, but one that the terminal wraps has no margin. */
const widthOf = (character: string): number => ((character.codePointAt(0) ?? 0) < 0x1100 ? 1 : 2);

/**
 * Lays a model's text out as it streams: inert, wrapped by us, and behind a margin on every line. The keeper's
 * lines start at the edge, where a model's words can never be.
 */
export class Margin {
  private column = 0;
  private word = '';
  private wordWidth = 0;
  private spaces = 0;
  private breaks = 0;
  private started = false;

  constructor(
    private readonly mark: string,
    private readonly width: () => number,
  ) {}

  /** What to print for the next piece. The last word is kept back until it is whole. */
  add(piece: string): string {
    let out = '';
    for (const character of piece) {
      if (character === '\n' || inert(character) === '') {
        out += this.flush();
        if (character === '\n') this.breaks++;
        this.spaces = character === '\n' ? 0 : this.spaces + 1;
        continue;
      }
      if (this.wordWidth + widthOf(character) > this.width()) out += this.flush();
      this.word += character;
      this.wordWidth += widthOf(character);
      // Chinese and Japanese have no spaces to wait for.
      if (/[\u3000-\u9fff\uff00-\uffef]/.test(character)) out += this.flush();
    }
    return out;
  }

  end(): string {
    return this.flush() + (this.started ? '\n' : '');
  }

  private flush(): string {
    if (this.word === '') return '';
    const full = this.column + this.spaces + this.wordWidth > this.width();
    const breaks = Math.min(this.breaks, 2) || Number(full);
    const newLine = breaks > 0 || !this.started;
    const indent = this.breaks > 0 && this.spaces + this.wordWidth <= this.width() ? this.spaces : 0;
    const spaces = newLine ? indent : this.spaces;
    const out = (this.started ? `\n${this.mark}`.repeat(breaks) : this.mark) + ' '.repeat(spaces) + this.word;
    this.column = (newLine ? 0 : this.column) + spaces + this.wordWidth;
    Object.assign(this, { word: '', wordWidth: 0, spaces: 0, breaks: 0, started: true });
    return out;
  }
}
