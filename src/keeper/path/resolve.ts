import type { Request } from '../../ledger/request.ts';
import type { Facts } from '../../money/facts.ts';
import { inert, withoutKeys } from '../../money/text.ts';
import type { Outline, ResolveContext } from '../../protocols/protocol.ts';
import type { Keeper } from '../keeper.ts';
import { resolveParty } from '../parties.ts';
import { sealText } from '../sealed-text.ts';
import { accountNamed, chainNamed } from '../settings.ts';
import { asGiven } from './claim.ts';
import { checkWallet } from './judge.ts';
import { type Order, protocolOf } from './order.ts';

/** A request that nothing is known of but what was typed, which is enough to record its refusal. */
export function unresolved(keeper: Keeper, order: Order): Request {
  const { agent, authority, operation, input } = order;
  const { config } = keeper.vault.contents;
  const given = asGiven(keeper, order);
  const typed = [input.amount, input.token, input.from, input.to, input.spender].filter((part) => part !== undefined);
  return {
    seq: 0,
    agent,
    account: inert(input.account ?? config['default-account'], 64),
    chain: inert(input.chain ?? config['default-chain'], 64),
    chainId: 0,
    requestId: input.request_id && inert(input.request_id, 128),
    preview: !input.broadcast,
    authority,
    operation,
    given,
    kind: operation,
    description: inert(withoutKeys([operation.replace('_', ' '), ...typed].join(' '))),
    details: {},
    warnings: authority === 'owner' ? ["Made by the owner, outside the policy's rules."] : [],
    steps: [],
    settled: false,
    count: 1,
    createdAtMs: Date.now(),
  };
}

export function described(request: Request, { kind, description, details, repeatKey }: Outline): Request {
  return { ...request, kind, description, details: { ...details }, repeatKey };
}

/** Parses the input once, into minor units, checksummed addresses and pinned tokens. */
export function resolve(keeper: Keeper, request: Request, { input }: Order): { request: Request; facts: Facts } {
  const { settings } = keeper;
  const chain = chainNamed(settings, input.chain);
  const { name: account, address: from } = accountNamed(settings, input.account);
  const context: ResolveContext = {
    chain,
    wallet: from,
    party(text) {
      // With no policy in force, that is the cause, not a missing contact.
      if (text.trim().startsWith('@')) checkWallet(keeper, request);
      return resolveParty(settings, text);
    },
    seal: (text) => sealText(keeper, text),
  };
  const protocol = protocolOf(request);
  const intent = protocol.resolve(input as never, context);
  const outline = protocol.outline(intent, chain);
  const placed = { ...request, chain: chain.name, chainId: chain.id, account, from, intent };
  return { request: described(placed, outline), facts: outline.facts };
}
