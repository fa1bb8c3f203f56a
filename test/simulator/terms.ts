// The policies that the owner moves between. Each leaves little room, so that its limits are reached.
import { formatUnits, getAddress, parseUnits } from 'viem/utils';
import { stringify } from 'yaml';
import { type Bucket, decimals, type Json, type Limits, type Terms } from './check/history.ts';
import type { Random } from './random.ts';
import type { World } from './world.ts';

/** A dollar's worth of each, or for fees about one transaction's. */
const unit: Record<string, bigint> = { USDC: 10n ** 6n, ETH: 10n ** 18n / 3000n, usd: 10n ** 8n, fees: 10n ** 14n };

/** `budgets` are the keeper's own figures. */
export function nextTerms(world: World, random: Random, budgets: Json[]): Terms {
  const limitsOf = (pot: string): Limits => {
    const [bucket, agent] = pot.split(' ').reverse() as [Bucket, string?];
    const budget = budgets.find((one) => one.asset === bucket && one.agent === agent);
    const units = (text = '0') => parseUnits(text, decimals[bucket]);
    const about = (low: number, high: number) => BigInt(random.int(low, high)) * (unit[bucket] ?? 0n);
    const room = () => (random.chance(0.08) ? about(5, agent ? 40 : 120) : about(5000, 9000));
    const perPayment = bucket === 'fees' ? about(40, 150) : about(18, 28);
    const perDay = units(budget?.spent_today) + units(budget?.held) + room();
    const total = units(budget?.spent_total) + units(budget?.held) + room();
    return { perPayment, perDay, total, askAbove: pot === 'USDC' || pot === 'ETH' ? about(9, 16) : undefined };
  };
  const pots = ['USDC', 'ETH', 'fees', 'usd', 'intern USDC', 'intern ETH', 'intern fees'];
  const { carol: _carol, ...withoutCarol } = world.contacts;
  return {
    limits: Object.fromEntries(pots.map((pot) => [pot, limitsOf(pot)])),
    recipients: random.chance(0.8) ? world.contacts : withoutCarol,
    unknownRecipients: random.pick(['deny', 'ask', 'allow']),
    blocked: [world.others.thief],
    spenders: [world.others.spender],
    maxDebtUsd: random.pick([40, 150, 1000]),
    minHealthFactor: random.pick([2, 3]),
  };
}

export function policyText({ sellerUrl, others }: World, terms: Terms): string {
  const written = (pot: string) => {
    const places = decimals[pot.split(' ').at(-1) as Bucket];
    const set = Object.entries(terms.limits[pot] ?? {}).filter(([, units]) => units !== undefined);
    return Object.fromEntries(set.map(([key, units]) => [key, formatUnits(units, places)]));
  };
  const budget = (whose: string) => ({
    assets: {
      USDC: written(`${whose}USDC`),
      ETH: written(`${whose}ETH`),
      WBTC: { perPayment: 0, perDay: 0, total: 0 },
    },
    fees: written(`${whose}fees`),
  });
  const { recipients, unknownRecipients, blocked, spenders, maxDebtUsd, minHealthFactor } = terms;
  const sandbox = {
    ...budget(''),
    contracts: ['uniswap-v3', '0x', 'aave-v3', 'aave-faucet', ...spenders],
    aave: { minHealthFactor, maxDebtUsd },
    x402: { [sellerUrl]: { payTo: getAddress(others.seller), perPayment: 100 } },
  };
  return stringify({
    ...{ version: 1, recipients, unknownRecipients, blocked, chains: { sandbox }, usd: written('usd') },
    agents: { intern: { chains: { sandbox: budget('intern ') } } },
  });
}
