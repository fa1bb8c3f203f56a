import { LeashError } from '../money/errors.ts';
import type { Hex } from '../money/token.ts';

/**
 * An error that a node answered one call with. Left uncaught it is an `rpc_error`. The node's own words can
 * echo a keyed URL, so they can be matched with `says` but never read.
 */
export class NodeError extends LeashError {
  readonly code: number;
  /** What a reverted call returned. */
  readonly revertData: Hex;
  readonly #words: string;

  constructor(method: string, answer: { code?: unknown; message?: unknown; data?: unknown }) {
    const code = typeof answer.code === 'number' ? answer.code : 0;
    super('rpc_error', 'rpc-refused', `The endpoint refused ${method} (code ${code}). Try again, or set another.`);
    this.code = code;
    this.#words = typeof answer.message === 'string' ? answer.message.slice(0, 1000) : '';
    const data = (answer.data as { data?: unknown } | undefined)?.data ?? answer.data;
    this.revertData = (
      typeof data === 'string' ? (/0x[0-9a-f]*$/i.exec(data.slice(0, 8192))?.[0] ?? '0x') : '0x'
    ) as Hex;
  }

  says(pattern: RegExp): boolean {
    return pattern.test(this.#words);
  }

  /** The EVM ran the call and it failed: an answer about the call, not about the node. */
  get isRevert(): boolean {
    const failures =
      /revert|out ?of ?(gas|funds)|insufficient (funds|balance)|invalid (opcode|jump)|evm error|gas required/i;
    return this.code === 3 || this.says(failures);
  }

  get isMissingMethod(): boolean {
    const missing =
      /method.*(not (found|exist|supported|available|allowed|whitelisted)|unsupported)|un(supported|known) method/i;
    return !this.isRevert && (this.code === -32601 || this.says(missing));
  }

  get isMissingBlock(): boolean {
    return !this.isRevert && this.says(/(header|block).*not found|unknown block|block.*out of range/i);
  }

  get isRateLimit(): boolean {
    return !this.isRevert && (this.code === 429 || this.says(/rate.?limit|too many requests|capacity|quota/i));
  }

  get isBatchLimit(): boolean {
    return !this.isRevert && (this.code === -32014 || this.says(/batch/i));
  }
}

/** For `.catch`: a revert becomes nothing, and any other failure stays one, so a failed read is never a zero. */
export function unlessReverted(thrown: unknown): undefined {
  if (thrown instanceof NodeError && thrown.isRevert) return undefined;
  throw thrown;
}
