// The fault proxy's faults of sending. Viem is loaded only by those that need it, because that is slow.
import { abiWord } from '../../src/sandbox/anvil-rpc.ts';
import type { Answer, Json, Scope } from './proxy-hooks.ts';
import type { ProxyServer } from './proxy-server.ts';

/** Both ways to send a transaction, for a scope's `methods`. */
export const SENDS = ['eth_sendRawTransaction', 'eth_sendRawTransactionSync'];

/** What a synchronous send answers when its wait runs out (EIP-7966). */
export const stillPending = (hash: string): Answer => ({
  error: {
    code: 4,
    message: "The transaction was added to the transaction pool but wasn't processed in time",
    data: hash,
  },
});

export function swallowSends(proxy: ProxyServer, scope: Scope): () => void {
  return proxy.onCall(
    async ({ method, params: [raw] }) => {
      const hash = (await import('viem')).keccak256(raw);
      return method === 'eth_sendRawTransaction' ? { result: hash } : stillPending(hash);
    },
    { ...scope, methods: SENDS },
  );
}

export function actLikeGeth(proxy: ProxyServer): () => void {
  const refuse = (message: string): Answer => ({ error: { code: -32000, message } });
  return proxy.onCall(
    async ({ params: [raw] }, next) => {
      const { keccak256, parseTransaction, recoverTransactionAddress } = await import('viem');
      const sent: Json = parseTransaction(raw);
      const nonce = sent.nonce ?? 0;
      const from = (await recoverTransactionAddress({ serializedTransaction: raw })).toLowerCase();
      const { pending, queued } = await proxy.upstream('txpool_content');
      const pooled = pending[from]?.[nonce] ?? queued[from]?.[nonce];
      if (pooled?.hash === keccak256(raw)) return refuse('already known');
      if (pooled && !paysTenPercentMore(sent, pooled)) return refuse('replacement transaction underpriced');

      const answer = await next();
      const message = answer.error?.message.toLowerCase() ?? '';
      if (message.includes('already imported')) return refuse('already known');
      if (message.includes('nonce too low')) {
        const nextNonce = Number(await proxy.upstream('eth_getTransactionCount', from, 'latest'));
        return refuse(`nonce too low: next nonce ${nextNonce}, tx nonce ${nonce}`);
      }
      return answer.error?.code === -32003 ? refuse(message) : answer;
    },
    { methods: SENDS },
  );
}

function paysTenPercentMore(sent: Json, pooled: Json): boolean {
  return ['maxFeePerGas', 'maxPriorityFeePerGas'].every((field) => {
    const [now, before] = [sent, pooled].map((transaction) => BigInt(transaction[field] ?? transaction.gasPrice ?? 0));
    return now > before && now >= (before * 110n) / 100n;
  });
}

const GAS_PRICE_ORACLE = '0x420000000000000000000000000000000000000f';
const GET_OPERATOR_FEE = '275aedd2';

/** The oracle is a state override, so that it also answers inside a multicall or a simulation. */
export function addL1Fee(proxy: ProxyServer, feeWei: bigint): () => void {
  // return selector == getOperatorFee ? 0 : feeWei
  const code = `0x5f3560e01c63${GET_OPERATOR_FEE}14157f${abiWord(feeWei)}025f5260205ff3`;
  const withOracle = (overrides: Json) => ({ ...overrides, [GAS_PRICE_ORACLE]: { code } });
  const withFee = (receipt: Json) => receipt && { ...receipt, l1Fee: `0x${feeWei.toString(16)}` };

  return proxy.onCall(async (call, next) => {
    const [first, block = 'latest', overrides] = call.params;
    switch (call.method) {
      case 'eth_getCode':
        return first.toLowerCase() === GAS_PRICE_ORACLE ? { result: code } : next();
      case 'eth_call':
        return next({ ...call, params: [first, block, withOracle(overrides), ...call.params.slice(3)] });
      case 'eth_simulateV1': {
        const blockStateCalls = first.blockStateCalls.map((entry: Json) => ({
          ...entry,
          stateOverrides: withOracle(entry.stateOverrides),
        }));
        return next({ ...call, params: [{ ...first, blockStateCalls }, block] });
      }
      case 'eth_getTransactionReceipt':
      case 'eth_sendRawTransactionSync': {
        const answer = await next();
        return { ...answer, result: withFee(answer.result) };
      }
      default:
        return next();
    }
  });
}
