import type { OwnerInput } from '../../catalog/owner-operations.ts';
import type { OwnerResults } from '../../catalog/owner-results.ts';
import type { ChainConfig } from '../../chain/config.ts';
import { normalDecimal } from '../../money/amount.ts';
import { invalid, toFailure } from '../../money/errors.ts';
import { lookUp } from '../../money/text.ts';
import type { Address } from '../../money/token.ts';
import { poolOf } from '../../protocols/aave/pool.ts';
import type { ProtectOrder } from '../../vault/contents.ts';
import { recordOwnerAction } from '../audit.ts';
import { readAssets } from '../holdings.ts';
import type { Keeper } from '../keeper.ts';
import { unsettledIn } from '../nonces.ts';
import { end } from '../record.ts';
import { accountNamed, chainNamed } from '../settings.ts';
import { setEpisode } from './episode.ts';
import { startGuards } from './guard.ts';
import { hindrance, lacking, parseHealth } from './status.ts';

type Levels = Pick<ProtectOrder, 'below' | 'target'>;

function levelsOf({ below, target, off }: OwnerInput<'aave_protect'>): Levels | undefined {
  if (off && below === undefined && target === undefined) return undefined;
  if (off || below === undefined || target === undefined) {
    throw invalid('missing-field', 'Give both --below and --target, such as --below 1.5 --target 2, or only --off.');
  }
  if (parseHealth(below) <= parseHealth('1')) {
    throw invalid('bad-health-factor', '--below must be above 1: at 1 the loan can already be liquidated.');
  }
  if (parseHealth(target) <= parseHealth(below)) throw invalid('bad-health-factor', '--target must be above --below.');
  return { below: normalDecimal(below) ?? below, target: normalDecimal(target) ?? target };
}

async function fundingWarning(keeper: Keeper, order: ProtectOrder, chain: ChainConfig, from: Address): Promise<string> {
  try {
    const lacks = lacking(order, chain, await readAssets(keeper, chain, from));
    return lacks ? `To reach the target the wallet lacks ${lacks}.` : '';
  } catch (thrown) {
    return `The loan could not be read just now. ${toFailure(thrown).message}`;
  }
}

function policyWarning({ settings }: Keeper, { chain, below }: ProtectOrder): string {
  const minimum = lookUp(settings.policy?.chains, chain)?.aave.minHealthFactor;
  if (minimum === undefined || Number(minimum) >= Number(below)) return '';
  return `The policy lets agents borrow down to ${minimum}, so this order may repay their loans at once.`;
}

const withdrawn = {
  error: 'aborted',
  reason: 'order-changed',
  message: 'The owner changed `aave protect` before this was signed.',
} as const;

export async function setProtection(
  keeper: Keeper,
  input: OwnerInput<'aave_protect'>,
): Promise<OwnerResults['aave_protect']> {
  const chain = chainNamed(keeper.settings, input.chain);
  const { name: account, address: from } = accountNamed(keeper.settings, input.account);
  const levels = levelsOf(input);
  if (levels) poolOf(chain);
  const subject = { chain: chain.name, account };
  const order = levels && { ...subject, ...levels };
  const lane = { chainId: chain.id, from };

  recordOwnerAction(keeper, 'aave_protect', levels ?? { off: true }, subject);
  keeper.vault.update((draft) => {
    const others = draft.protect.filter((other) => other.chain !== chain.name || other.account !== account);
    draft.protect = order ? [...others, order] : others;
  });
  setEpisode(keeper, lane, {});
  for (const request of unsettledIn(keeper, lane)) {
    if (request.authority === 'protect' && request.hold) end(keeper, request, 'cancelled', withdrawn);
  }
  if (!order) return { armed: false, warnings: [] };

  startGuards(keeper);
  const warnings = [
    await fundingWarning(keeper, order, chain, from),
    hindrance(keeper, chain.name) ?? '',
    policyWarning(keeper, order),
    'A locked wallet protects nothing: keep it unlocked while the loan is open.',
  ];
  return { armed: true, ...levels, warnings: warnings.filter(Boolean) };
}
