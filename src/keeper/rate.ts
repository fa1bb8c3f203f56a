/** Token buckets by name: a burst at once, then so many a second. */
export class Rate {
  readonly #buckets = new Map<string, { tokens: number; atMs: number }>();

  constructor(
    private readonly burst: number,
    private readonly perSecond: number,
  ) {}

  take(name: string): boolean {
    const atMs = performance.now();
    const bucket = this.#buckets.get(name) ?? { tokens: this.burst, atMs };
    const tokens = Math.min(this.burst, bucket.tokens + ((atMs - bucket.atMs) / 1000) * this.perSecond);
    this.#buckets.set(name, { tokens: tokens >= 1 ? tokens - 1 : tokens, atMs });
    return tokens >= 1;
  }
}
