import type { ChainConfig } from '../../chain/config.ts';
import type { Block } from '../../chain/reads.ts';
import type { Rpc } from '../../chain/rpc.ts';
import type { Batch } from '../../ledger/batch.ts';
import type { Request, Step } from '../../ledger/request.ts';
import type { Keeper } from '../keeper.ts';

/** One look at a chain, shared by every step that is watched on it. */
export interface Look {
  keeper: Keeper;
  chain: ChainConfig;
  rpc: Rpc;
  head: Promise<Block>;
  /** Nothing when it could not be read, or was read too recently to have moved. */
  safe: Promise<Block | undefined>;
}

export interface Watched<S extends Step> {
  request: Request;
  index: number;
  step: S;
}

/** What a look found out about a step. One look's findings are written together. */
export type Finding = ((batch: Batch) => void) | undefined;
