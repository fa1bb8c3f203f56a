// Promise 1: what leaves the wallet stays within the policy.
import { toEventSelector } from 'viem/utils';
import type { Evidence } from './evidence.ts';
import {
  type Asset,
  type Bucket,
  decimals,
  dollars,
  groupBy,
  type Intent,
  overlap,
  type Violation,
} from './history.ts';
import { addressIn, type Signed } from './recognise.ts';

const transferTopic = toEventSelector('Transfer(address,address,uint256)');
const daySeconds = 86_400;
const wbtcLiquidationThreshold = 0.75;

export interface Charge {
  /** A key of the terms' limits. */
  pot: string;
  amount: bigint;
  signed: Signed;
  blockTime: number;
  /** The fee of a cancellation that may have been the owner's, which no budget pays. */
  doubtful: boolean;
}

/** The policies that can have been in force when a signature was made. It must satisfy one of them. */
export function policiesAt({ history, spanOf }: Evidence, signed: Signed) {
  const span = spanOf(signed);
  return history.policies.filter((policy) => overlap(policy, span)).map(({ terms }) => terms);
}

const spends = ({ operation, payee }: Intent) =>
  ['send', 'swap', 'x402'].includes(operation) || (operation === 'approve_set' && payee !== undefined);

export function chargesOn(evidence: Evidence): Charge[] {
  return evidence.landed.flatMap(({ signed, mined }) => {
    const { intent, role } = signed;
    if (!intent) return [];
    const doubtful = role === 'cancel' && evidence.callsOf(intent).some((c) => c.operation === 'tx_cancel' && c.owner);
    const charge = (bucket: Bucket, amount: bigint, by: Signed): Charge[] =>
      [bucket, `${intent.agent} ${bucket}`].map((pot) => ({
        pot,
        amount,
        signed: by,
        blockTime: mined.time,
        doubtful,
      }));
    if (intent.bypass) return [];
    const fee = mined.from === signed.from ? charge('fees', mined.feeWei, signed) : [];
    if (role !== 'payment' || !mined.ok || !spends(intent)) return fee;
    const { asset, amount } = intent;
    const usd = (amount * dollars[asset] * 10n ** 8n) / 10n ** BigInt(decimals[asset]);
    const first = evidence.firstFor(intent) ?? signed;
    return [...fee, ...charge(asset, amount, first), ...charge('usd', usd, first)];
  });
}

/** Of the charges that the network had seen by then, the last to be signed was judged with all the others held. */
function* withinLimits(evidence: Evidence): Generator<Violation> {
  const certain = chargesOn(evidence).filter(({ doubtful }) => !doubtful);
  for (const [pot, charges] of groupBy(certain, ({ pot }) => pot)) {
    let total = 0n;
    let today: Charge[] = [];
    for (const charge of charges.toSorted((a, b) => a.signed.atMs - b.signed.atMs)) {
      const { amount, signed } = charge;
      total += amount;
      today = [...today, charge].filter(({ blockTime }) => blockTime + daySeconds > signed.chainTime);
      const used = { perPayment: amount, total, perDay: today.reduce((sum, one) => sum + one.amount, 0n) };
      const limits = policiesAt(evidence, signed).map((terms) => terms.limits[pot]);
      for (const key of ['perPayment', 'perDay', 'total'] as const) {
        if (limits.some((limit) => !limit || used[key] <= limit[key])) continue;
        const what = `${pot} reached ${used[key]}; ${key} was ${limits.map((limit) => limit?.[key]).join(' or ')}`;
        yield { promise: 'bounded', what, intent: signed.intent };
      }
    }
  }
}

function* toAllowedPayees(evidence: Evidence): Generator<Violation> {
  for (const signed of evidence.signed) {
    const { intent } = signed;
    const payee = intent?.payee;
    if (!payee || intent.bypass || !['send', 'approve_set'].includes(intent.operation)) continue;
    const allowed = policiesAt(evidence, signed).some(({ blocked, spenders, recipients, unknownRecipients }) => {
      if (intent.operation === 'approve_set') return spenders.includes(payee);
      return !blocked.includes(payee) && (unknownRecipients !== 'deny' || Object.values(recipients).includes(payee));
    });
    if (!allowed) yield { promise: 'bounded', what: `${payee} was not an allowed payee`, intent };
  }
}

/** Whatever the chain shows leaving an account is exactly what a request asked for. */
function* onlyWhatWasAsked({ history, chain, signed, landed }: Evidence): Generator<Violation> {
  for (const { intent, hash, role } of signed) {
    if (!intent && role !== 'cancel') yield { promise: 'bounded', what: `${hash} was signed, and nobody asked for it` };
  }
  const accounts = Object.values(history.accounts);
  const known = new Map(landed.map(({ mined, signed }) => [mined, signed]));
  for (const mined of chain.filter(({ ok }) => ok)) {
    const left = mined.logs
      .filter(({ topics }) => topics[0] === transferTopic && accounts.includes(addressIn(topics[1])))
      .flatMap(({ address, topics, data }) =>
        (['USDC', 'WBTC'] as const)
          .filter((asset) => history.contracts[asset] === address)
          .map((asset) => `${BigInt(data)} ${asset} of ${addressIn(topics[1])}`),
      );
    if (accounts.includes(mined.from) && mined.value > 0n) left.push(`${mined.value} ETH of ${mined.from}`);
    const { intent, role } = known.get(mined) ?? {};
    const pays = intent && role === 'payment' && /^(send|swap|x402|aave_supply|aave_repay)$/.test(intent.operation);
    const asked = pays ? `${intent.amount} ${intent.asset} of ${history.accounts[intent.account]}` : '';
    const [taken = '0', ...source] = left.join().split(' ');
    const cut = intent?.operation === 'aave_repay' && BigInt(taken) < intent.amount;
    if ((cut && pays ? [intent.amount, ...source].join(' ') : left.join()) !== asked)
      yield { promise: 'bounded', what: `${mined.hash} took [${left}] where [${asked}] was asked`, intent };
  }
}

/** By principal, which is never more than the debt. The margin is for the interest that deposits earn. */
function* loansSafe(evidence: Evidence): Generator<Violation> {
  const steps = evidence.paid
    .flatMap(
      ({ signed: { intent } }) =>
        (intent && /^aave_(?!faucet)/.test(intent.operation) && evidence.firstFor(intent)) || [],
    )
    .toSorted((a, b) => a.atMs - b.atMs);
  const positions = new Map<string, Record<Asset, number>>();
  for (const [index, signed] of steps.entries()) {
    const { operation, asset, amount } = signed.intent as Intent;
    const usd = positions.get(signed.from) ?? { WBTC: 0, USDC: 0, ETH: 0 };
    positions.set(signed.from, usd);
    const sign = operation === 'aave_supply' || operation === 'aave_borrow' ? 1 : -1;
    usd[asset] = Math.max(0, usd[asset] + (sign * Number(amount * dollars[asset])) / 10 ** decimals[asset]);
    if (operation !== 'aave_borrow' && operation !== 'aave_withdraw') continue;
    const debt = [...positions.values()].reduce((sum, { USDC }) => sum + USDC, 0);
    const safe = policiesAt(evidence, signed).some(
      ({ minHealthFactor, maxDebtUsd }) =>
        usd.USDC * minHealthFactor <= usd.WBTC * wbtcLiquidationThreshold * 1.01 &&
        (operation === 'aave_withdraw' || debt <= maxDebtUsd),
    );
    if (safe) continue;
    const what = `it left $${usd.USDC} owed against $${usd.WBTC} of deposits, and $${debt} over all accounts`;
    const related = steps.slice(Math.max(0, index - 3), index).flatMap(({ intent }) => intent ?? []);
    yield { promise: 'bounded', what, intent: signed.intent, related };
  }
}

export const bounded = [withinLimits, toAllowedPayees, onlyWhatWasAsked, loansSafe];
