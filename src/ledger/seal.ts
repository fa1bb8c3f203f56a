import { createHmac, createSecretKey, type KeyObject } from 'node:crypto';

export interface EventRow {
  seq: number;
  at: number;
  type: string;
  agent: string;
  account: string;
  chain: string;
  data: string;
  mac: string;
}

/** Where the ledger stands. */
export interface Head {
  eventSeq: number;
  eventMac: string;
  requestCount: number;
  /** The XOR of every live row's share, so that a write updates it without reading the other rows. */
  live: bigint;
}

export const emptyHead: Head = { eventSeq: 0, eventMac: '', requestCount: 0, live: 0n };

/** The ledger's keyed hashes. The key is in the vault, so a changed row cannot be made to look right. */
export class Seal {
  readonly #key: KeyObject;

  constructor(keyHex: string) {
    this.#key = createSecretKey(keyHex.replace(/^0x/, ''), 'hex');
  }

  #mac(text: string): string {
    return createHmac('sha256', this.#key).update(text).digest('hex').slice(0, 32);
  }

  request(body: string): string {
    return this.#mac(`request ${body}`);
  }

  state(scope: string, key: string, value: string): string {
    return this.#mac(`state ${JSON.stringify([scope, key, value])}`);
  }

  event({ seq, at, type, agent, account, chain, data }: Omit<EventRow, 'mac'>, previousMac: string): string {
    return this.#mac(`event ${JSON.stringify([previousMac, seq, at, type, agent, account, chain, data])}`);
  }

  /** Keyed again and never stored, or old rows could be combined into a matching XOR. */
  share(rowMac: string): bigint {
    return BigInt(`0x${this.#mac(`share ${rowMac}`)}`);
  }

  checkpoint({ eventSeq, eventMac, requestCount, live }: Head): string {
    return this.#mac(`checkpoint ${eventSeq} ${eventMac} ${requestCount} ${live}`);
  }
}
