import type { OperationName } from '../../catalog/operations.ts';
import type { Request } from '../../ledger/request.ts';
import { invalid } from '../../money/errors.ts';
import type { Protocol } from '../../protocols/protocol.ts';
import { protocols } from '../../protocols/registry.ts';

/** A write as it enters the money path. Its input has been checked against the catalog. */
export interface Order {
  agent: string;
  authority: Request['authority'];
  operation: OperationName;
  input: {
    chain?: string;
    account?: string;
    broadcast?: boolean;
    request_id?: string;
    wait?: number;
    allow_repeat?: boolean;
    [field: string]: unknown;
  };
}

export function protocolOf({ operation }: { operation: string }): Protocol {
  const protocol = protocols[operation as OperationName];
  if (!protocol) throw invalid('unknown-operation', `This version of Leash cannot carry out ${operation}.`);
  return protocol;
}
