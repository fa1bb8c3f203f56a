// What the agents want. The seed and the operation's number decide it.
import { formatUnits } from 'viem/utils';
import { type Asset, decimals, dollars, type Intent } from './check/history.ts';
import type { Random } from './random.ts';
import { agents, type World } from './world.ts';

const kinds = {
  send: 72,
  x402: 8,
  swap: 2,
  approve_set: 1,
  approve_revoke: 1,
  aave_faucet: 1,
  aave_supply: 2,
  aave_withdraw: 1,
  aave_borrow: 2,
  aave_repay: 2,
};

/** About so many dollars of an asset, moved up to an amount that no other request has. */
function uniqueAmount(taken: Set<bigint>, random: Random, asset: Asset, usd: number): bigint {
  const micro = BigInt(usd * 1e6 + random.int(0, 999_999));
  let amount = (micro * 10n ** BigInt(decimals[asset])) / dollars[asset] / 10n ** 6n;
  while (taken.has(amount)) amount++;
  taken.add(amount);
  return amount;
}

export function intentMaker(world: World) {
  // Requests that take turns are slow, so each seed favours one kind of them, for those to meet each other.
  const favourite = (['aave_borrow', 'swap', 'x402', 'approve_set'] as const)[world.seed % 4] ?? 'swap';
  const mix = { ...kinds, [favourite]: kinds[favourite] + 8 };
  const taken = new Set<bigint>();
  const counts = new Map<string, number>();
  const { stranger, thief, spender, seller } = world.others;

  function terms(operation: keyof typeof kinds, random: Random, given: Partial<Intent>) {
    const priced = (asset: Asset, usd: number) => {
      const amount = uniqueAmount(taken, random, asset, usd);
      return { asset, amount, input: { amount: formatUnits(amount, decimals[asset]) } };
    };
    const withInput = (base: ReturnType<typeof priced>, input: object, payee?: string) => ({
      ...base,
      payee,
      input: { ...base.input, ...input },
    });
    const size = random.chance(0.85) ? random.int(0, 9) : random.int(10, 30);
    const asset = given.asset ?? random.pick(['USDC', 'ETH'] as const);
    switch (operation) {
      case 'send': {
        const name = random.weighted({ alice: 5, bob: 4, carol: 3, moody: 4, stranger: 2, thief: 1 });
        const payee = given.payee ?? world.contacts[name] ?? (name === 'thief' ? thief : stranger);
        const to = world.contacts[name] === payee && random.chance(0.7) ? `@${name}` : payee;
        return withInput(priced(asset, size), { to, token: asset }, payee);
      }
      case 'x402': {
        const { amount } = priced('USDC', size);
        return { asset: 'USDC' as const, amount, payee: seller, input: { url: `${world.sellerUrl}/item/${amount}` } };
      }
      case 'swap':
        return withInput(priced(asset, size + 1), {
          from: asset,
          to: asset === 'ETH' ? 'USDC' : 'ETH',
          via: random.pick(['auto', '0x', 'uniswap-v3']),
          approve: true,
        });
      case 'approve_set': {
        const payee = random.pick([spender, spender, stranger, undefined]);
        return withInput(priced('USDC', size), { token: 'USDC', spender: payee ?? 'uniswap-v3' }, payee);
      }
      case 'approve_revoke': {
        // A revocation has no amount, so its spender makes it recognisable.
        const payee = random.hex(20);
        return { asset: 'USDC' as const, amount: 0n, payee, input: { token: 'USDC', spender: payee } };
      }
      case 'aave_faucet':
        return withInput(priced('USDC', size), { token: 'USDC' });
      case 'aave_supply':
        return withInput(priced('WBTC', random.int(40, 160)), { token: 'WBTC', approve: true });
      case 'aave_withdraw':
        return withInput(priced('WBTC', random.int(10, 120)), { token: 'WBTC' });
      case 'aave_borrow':
        return withInput(priced('USDC', random.int(5, 25)), { token: 'USDC' });
      case 'aave_repay':
        return withInput(priced('USDC', random.int(1, 10)), { token: 'USDC', approve: true });
    }
  }

  /** Agents number their requests alike, so an id is only ever unique to its agent. */
  return (random: Random, given: Partial<Intent> = {}): Intent => {
    const { agent = random.pick(agents), account = random.chance(0.3) ? 'side' : 'main' } = given;
    const operation = (given.operation ?? random.weighted(mix)) as keyof typeof kinds;
    counts.set(agent, (counts.get(agent) ?? 0) + 1);
    const id = given.id ?? `r${counts.get(agent)}`;
    const { input, ...rest } = terms(operation, random, given);
    const intent = { ...given, ...rest, agent, account, operation, id, input: { ...input, account, request_id: id } };
    world.history.intents.push(intent);
    return intent;
  };
}
