import type { Input } from '../../catalog/operations.ts';
import { assetsOf, type ChainConfig, coinOf, resolveToken } from '../../chain/config.ts';
import { moved, transferData } from '../../chain/erc20.ts';
import { formatAmount } from '../../money/amount.ts';
import { invalid } from '../../money/errors.ts';
import { inert } from '../../money/text.ts';
import { type Address, isNative, type Token } from '../../money/token.ts';
import { amountDetails, amountOrMax, describeAmount, describeParty, inBothUnits, nothingToMove } from '../amounts.ts';
import type { Call, Outline, PlanContext, Protocol } from '../protocol.ts';

interface Transfer {
  token: Token;
  to: { address: Address; name?: string };
  amount: bigint | 'max';
  memo?: string;
}

function outline({ token, to, amount, memo }: Transfer, chain: ChainConfig): Outline {
  return {
    kind: isNative(token) ? 'native_transfer' : 'erc20_transfer',
    description: `Send ${describeAmount(token, amount)} to ${describeParty(to)} on ${chain.name}`,
    details: { to: to.address, to_name: to.name, ...amountDetails(token, amount), memo },
    facts: { recipient: to.address, spend: { token, amount: amount === 'max' ? 0n : amount } },
    repeatKey: amount === 'max' ? undefined : `${token.address} ${to.address} ${amount}`,
  };
}

function callFor({ token, to }: Transfer, amount: bigint): Call {
  const step = { label: 'transfer', outflows: [{ token, amount }] };
  return isNative(token)
    ? { ...step, to: to.address, data: '0x', value: amount }
    : { ...step, to: token.address, data: transferData(to.address, amount), returnsSuccess: true };
}

async function mostThatCanGo(intent: Transfer, context: PlanContext): Promise<bigint> {
  const { token } = intent;
  const available = await context.available(token);
  if (available <= 0n) throw nothingToMove(token);
  if (!isNative(token)) return available;
  const { fee } = await context.rehearse([callFor(intent, available)]);
  if (available <= fee.worstWei) throw nothingToMove(token, 'is left after the fee');
  return available - fee.worstWei;
}

/** Money sent to a token or a router is lost, or anyone's to take. */
function refuseContracts(to: Address, chain: ChainConfig): void {
  const token = assetsOf(chain).find(({ address }) => address === to);
  const what = token ? `the ${token.symbol} token itself` : 'one of the contracts that Leash works with';
  if (token || Object.values(chain.contracts).includes(to)) {
    throw invalid('recipient-is-contract', `${to} is ${what}, not a payee; money sent there is lost.`);
  }
}

export const transfer: Protocol<Input<'send'>, Transfer> = {
  serial: false,
  outline,

  resolve(input, { chain, wallet, party }) {
    const token = input.token === undefined ? coinOf(chain) : resolveToken(chain, input.token);
    const amount = amountOrMax(input, token);
    const to = party(input.to);
    refuseContracts(to.address, chain);
    if (to.address === wallet) throw invalid('recipient-is-sender', `${wallet} is the account that would send it.`);
    return { token, to, amount, memo: input.memo && inert(input.memo) };
  },

  async plan(intent, context) {
    const amount = intent.amount === 'max' ? await mostThatCanGo(intent, context) : intent.amount;
    const outlined = outline({ ...intent, amount }, context.chain);
    return { ...outlined, calls: [callFor(intent, amount)], terms: { pay: amount } };
  },

  report({ token, to }, { logs, wallet, details }) {
    const amount = BigInt(details.amount_wei ?? 0);
    const logged = isNative(token) ? amount : moved(logs, token.address, 'from', wallet);
    const received = isNative(token) ? amount : moved(logs, token.address, 'to', to.address);
    if (logged === 0n) {
      return {
        warnings: ['The transaction succeeded but the token logged no transfer. Check the balances; do not pay again.'],
      };
    }
    // Some tokens that take a fee log only the part that arrives.
    const debited = logged > amount ? logged : amount;
    const kept = `The token kept a fee: ${formatAmount(received, token)} arrived.`;
    return {
      details: {
        ...inBothUnits('debited', { token, amount: debited }),
        ...inBothUnits('received', { token, amount: received }),
      },
      warnings: received < debited ? [kept] : [],
    };
  },
};
