import type { Input } from '../../catalog/operations.ts';
import type { AssetBalance, Result } from '../../catalog/results.ts';
import { assetsOf, coinOf, resolveToken } from '../../chain/config.ts';
import { transferData } from '../../chain/erc20.ts';
import { readFeeRates, readRollupFee } from '../../chain/fees.ts';
import { type BlockTag, readBalance, readBlock, readNonce, readSafeBlock } from '../../chain/reads.ts';
import type { Rpc } from '../../chain/rpc.ts';
import type { Outflow } from '../../ledger/request.ts';
import { larger, smaller } from '../../money/amount.ts';
import { type Address, nativeAddress, type Token } from '../../money/token.ts';
import { inBothUnits } from '../../protocols/amounts.ts';
import { budgetLeft } from '../budgets.ts';
import { byToken, inFlight, isShown, type Vantage } from '../funds.ts';
import type { Caller, Keeper } from '../keeper.ts';
import { type Lane, unsettledIn } from '../nonces.ts';
import { accountNamed, chainNamed } from '../settings.ts';

const tokenTransferGas = 65_000n;

async function readAt(
  rpc: Rpc,
  holder: Address,
  tokens: Token[],
  tag: BlockTag,
): Promise<Vantage & { amounts: bigint[] }> {
  const [{ number }, nonce, amounts] = await Promise.all([
    readBlock(rpc, tag),
    readNonce(rpc, holder, tag),
    Promise.all(tokens.map((token) => readBalance(rpc, token, holder, tag))),
  ]);
  return { block: number, nonce, amounts };
}

/** What our own transactions took after the safe block. It would otherwise hide a deposit of the same size. */
function spentBetween(keeper: Keeper, lane: Lane, safe: Vantage, latest: Vantage): Map<Address, bigint> {
  const steps = unsettledIn(keeper, lane).flatMap((request) => request.steps);
  const between = steps.filter((step) => isShown(step, latest) && !isShown(step, safe));
  return byToken(
    between.flatMap(({ outcome, outflows }): Outflow[] => [
      ...(outcome?.status === 'confirmed' ? outflows : []),
      { token: nativeAddress, amount: outcome?.feeWei ?? 0n },
    ]),
  );
}

export async function balance(keeper: Keeper, input: Input<'balance'>, { agent }: Caller): Promise<Result<'balance'>> {
  const chain = chainNamed(keeper.settings, input.chain);
  const { name, address } = accountNamed(keeper.settings, input.account);
  const shown = input.asset === undefined ? assetsOf(chain) : [resolveToken(chain, input.asset)];
  const tokens = [...shown, coinOf(chain)];
  const rpc = keeper.rpc(chain);
  const safeRead =
    chain.depth === undefined
      ? readAt(rpc, address, tokens, 'safe')
      : readSafeBlock(rpc, chain).then(({ number }) => readAt(rpc, address, tokens, number));
  const [safe, latest, rates, rollup] = await Promise.all([
    // Many nodes keep no state that old. Then what is confirming is unknown, not zero.
    safeRead.catch(() => undefined),
    readAt(rpc, address, tokens, 'latest'),
    readFeeRates(rpc),
    readRollupFee(rpc, chain, transferData(address, 1n)),
  ]);

  const lane = { chainId: chain.id, from: address };
  const promised = inFlight(keeper, lane, latest);
  const spent = safe && spentBetween(keeper, lane, safe, latest);
  const rows = tokens.map((token, index): AssetBalance => {
    const amount = latest.amounts[index] ?? 0n;
    const held = smaller(promised.get(token.address) ?? 0n, amount);
    const arrived = amount - (safe?.amounts[index] ?? 0n) + (spent?.get(token.address) ?? 0n);
    return {
      asset: token.symbol,
      ...inBothUnits('balance', { token, amount }),
      ...inBothUnits('available', { token, amount: amount - held }),
      ...inBothUnits('held', { token, amount: held }),
      ...(safe
        ? inBothUnits('confirming', { token, amount: smaller(larger(arrived, 0n), amount) })
        : { confirming: null, confirming_wei: null }),
      budget_left: budgetLeft(keeper, chain, agent, { token, amount: 0n }),
    };
  });
  const gasWei = BigInt(rows.pop()?.available_wei ?? 0);
  const payments = gasWei / larger(tokenTransferGas * rates.expected + rollup.l1Wei, 1n);
  return { address, account: name, balances: rows, gas_for_payments: Number(smaller(payments, 1_000_000_000n)) };
}
