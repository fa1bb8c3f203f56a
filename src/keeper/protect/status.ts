import type { Check } from '../../catalog/owner-results.ts';
import type { Positions } from '../../catalog/results.ts';
import { type ChainConfig, coinOf } from '../../chain/config.ts';
import { formatAmount, parseUnits } from '../../money/amount.ts';
import { lookUp } from '../../money/text.ts';
import { nativeAddress } from '../../money/token.ts';
import { healthDecimals } from '../../protocols/aave/health.ts';
import { tokenOf } from '../../protocols/aave/position.ts';
import { shortfalls } from '../../protocols/aave/rescue.ts';
import type { ProtectOrder } from '../../vault/contents.ts';
import type { Assets } from '../holdings.ts';
import type { Keeper } from '../keeper.ts';

export const parseHealth = (text: string): bigint =>
  parseUnits(text, { decimals: healthDecimals, symbol: 'a health factor' });

export function orderFor(keeper: Keeper, chain: string, account: string): ProtectOrder | undefined {
  return keeper.vault.contents.protect.find((order) => order.chain === chain && order.account === account);
}

/** The gas limits of an approval and a repayment. */
const rescueGas = 500_000n;

/** What the wallet would need on top of what it has, such as `12.5 USDC`. Empty when it has enough. */
export function lacking(order: ProtectOrder, chain: ChainConfig, { position, funds, maxFee = 0n }: Assets): string {
  if (!position?.debtUsd) return '';
  const tokens = shortfalls(position, funds, parseHealth(order.below), parseHealth(order.target));
  const amounts = tokens.map(([holding, amount]) => formatAmount(amount, tokenOf(holding, chain)));
  const feeLack = rescueGas * maxFee - (funds.get(nativeAddress) ?? 0n);
  const gas = feeLack > 0n ? [`${formatAmount(feeLack, coinOf(chain))} for the fee`] : [];
  return [...amounts, ...gas].join(' and ');
}

/** Why the keeper would refuse to sign for the order. */
export function hindrance({ settings, ledger }: Keeper, chain: string): string | undefined {
  if (ledger.frozen?.cause === 'tamper') return 'It cannot act while the wallet is frozen over tampering.';
  if (lookUp(settings.policy?.chains, chain)) return undefined;
  return `It cannot act until the policy has fee limits for ${chain}.`;
}

export function protectionOf(
  keeper: Keeper,
  { chain, account }: { chain: ChainConfig; account: string },
  assets: Assets,
): Positions['protect'] {
  const order = orderFor(keeper, chain.name, account);
  if (!order) return { armed: false };
  const lacks = lacking(order, chain, assets);
  const notes = [lacks && `To reach the target the wallet lacks ${lacks}.`, hindrance(keeper, chain.name)];
  const note = notes.filter(Boolean).join(' ') || undefined;
  return { armed: true, below: order.below, target: order.target, funded: !lacks, note };
}

/** For `lock`. */
export function lockWarnings({ vault }: Keeper): string[] {
  return vault.contents.protect.map(
    ({ account, chain }) =>
      `A locked wallet protects nothing: until \`leash unlock\`, \`aave protect\` will not repay ${account}'s loan on ${chain}.`,
  );
}

/** For `doctor`. */
export function protectChecks(keeper: Keeper): Check[] {
  return keeper.vault.contents.protect.map(({ account, chain, below, target }) => ({
    name: 'aave protect',
    status: 'warn',
    detail: `It repays ${account}'s loan on ${chain} below ${below}, up to ${target}. ${hindrance(keeper, chain) ?? 'A locked wallet protects nothing.'}`,
    fix: 'Keep it unlocked (`leash service install`), and see in `leash aave positions` that it is funded.',
  }));
}
