import { toEventSelector } from 'viem/utils';
import { word } from '../../chain/erc20.ts';
import { readContract, toHex, unlessDeclined } from '../../chain/reads.ts';
import type { AuthorizationStep, Outcome } from '../../ledger/request.ts';
import type { Hex } from '../../money/token.ts';
import { eip3009Abi as abi } from '../../protocols/x402/choose.ts';
import type { Finding, Look, Watched } from './look.ts';
import { recordOutcome } from './outcome.ts';

/** Which transaction used it. Endpoints limit log queries, and the payment is a fact without this. */
async function findUse(
  { rpc }: Look,
  { authorization, signedAtBlock }: AuthorizationStep,
  toBlock: number,
): Promise<Pick<Outcome, 'hash' | 'block'> | undefined> {
  const { token, from, nonce } = authorization;
  const topics = [toEventSelector('AuthorizationUsed(address,bytes32)'), `0x${word(from)}`, nonce];
  const query = { address: token.address, topics, fromBlock: toHex(signedAtBlock), toBlock: toHex(toBlock) };
  const logs = await rpc
    .readAlone<{ transactionHash?: Hex; blockNumber?: Hex }[]>('eth_getLogs', [query])
    .catch(() => undefined);
  const hash = logs?.[0]?.transactionHash;
  const block = Number(logs?.[0]?.blockNumber);
  return hash && /^0x[0-9a-f]{64}$/.test(hash) && block >= signedAtBlock && block <= toBlock
    ? { hash, block }
    : undefined;
}

/** Believes only the token: what the seller answered says nothing of whether the money moved. */
export async function followAuthorization(
  look: Look,
  { request, index, step }: Watched<AuthorizationStep>,
): Promise<Finding> {
  const { token, from, nonce, validBefore } = step.authorization;
  const [head, safe] = await Promise.all([look.head, look.safe]);
  // At a numbered block, so that the answer cannot come from a node that is behind the one that gave `safe`.
  const block = Math.max(head.number, safe?.number ?? 0);
  const usedBy = (at: number): Promise<boolean> =>
    readContract(look.rpc, { address: token.address, abi, block: at }, 'authorizationState', [from, nonce]);
  const used = await usedBy(block);
  const found =
    (outcome?: Outcome): Finding =>
    (batch) => {
      // Two looks can overlap, and then the later one's finding is about a step that has moved on.
      if (look.keeper.ledger.unsettledAt(request.seq)?.steps[index]?.outcome?.block !== step.outcome?.block) return;
      recordOutcome(look.keeper, batch, request.seq, index, outcome);
    };
  const seen = { block, feeWei: 0n, seenAtMs: Date.now() };

  if (used && !step.outcome) return found({ ...seen, status: 'confirmed', ...(await findUse(look, step, block)) });
  if (used && step.outcome && safe && step.outcome.block <= safe.number) {
    // The first query may have failed, or a reorganisation may have moved the use between two looks.
    const use = await findUse(look, step, block);
    // With no logs the safe block's state tells, if the node still has it.
    if (!use && (await usedBy(safe.number).catch(unlessDeclined)) === false)
      return found({ ...seen, status: 'confirmed' });
    const outcome = { ...step.outcome, ...use };
    return found(outcome.block <= safe.number ? { ...outcome, finalAtMs: safe.timeMs } : outcome);
  }
  if (used) return undefined;
  if (step.outcome) return step.outcome.block <= block ? found(undefined) : undefined;
  return safe && safe.timeMs >= validBefore * 1000
    ? found({ ...seen, status: 'lost', finalAtMs: safe.timeMs })
    : undefined;
}
