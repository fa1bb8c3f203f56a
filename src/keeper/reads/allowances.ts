import type { Input } from '../../catalog/operations.ts';
import type { Result } from '../../catalog/results.ts';
import { protocolSpenders } from '../../chain/config.ts';
import { erc20Abi } from '../../chain/erc20.ts';
import { Views } from '../../chain/multicall.ts';
import { lookUp } from '../../money/text.ts';
import { unlimitedFrom } from '../../policy/protocol-rules.ts';
import { resolveErc20, resolveSpender } from '../../protocols/allowance/approve.ts';
import { inBothUnits } from '../../protocols/amounts.ts';
import type { Keeper } from '../keeper.ts';
import { resolveParty } from '../parties.ts';
import { accountNamed, chainNamed } from '../settings.ts';

/** Of the spender named, or else of the pinned protocols and the spenders in the policy. */
export async function approveShow(keeper: Keeper, input: Input<'approve_show'>): Promise<Result<'approve_show'>> {
  const { settings } = keeper;
  const chain = chainNamed(settings, input.chain);
  const owner = accountNamed(settings, input.account).address;
  const token = resolveErc20(chain, input.token);
  const listed = lookUp(settings.policy?.chains, chain.name)?.contracts.filter((name) => name.length === 42) ?? [];
  const named =
    input.spender === undefined
      ? [...new Set([...Object.values(protocolSpenders(chain)), ...listed])]
      : [input.spender];
  const spenders = named.map((text) =>
    resolveSpender(text, { chain, party: (typed) => resolveParty(settings, typed) }),
  );
  const views = new Views(keeper.rpc(chain));
  const rows = spenders.map(async ({ address: spender, name }) => {
    const amount = await views.read({ address: token.address, abi: erc20Abi }, 'allowance', [owner, spender]);
    return { spender, name, ...inBothUnits('amount', { token, amount }), unlimited: amount >= unlimitedFrom };
  });
  return { token: token.symbol, allowances: await Promise.all(rows) };
}
