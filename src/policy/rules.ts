import { looksLike } from '../money/address.ts';
import type { Failure } from '../money/errors.ts';
import type { Address } from '../money/token.ts';
import { feeRefusal, thresholdQuestions, withinLimits } from './budget-rules.ts';
import { block, type Case, type Rule } from './case.ts';
import { mayLeave, needsUsd } from './limits.ts';
import { agentMay } from './operations.ts';
import { chainsFor } from './policy.ts';
import * as protocol from './protocol-rules.ts';

export { type Case, feeRefusal };

function knownPayees({ policy, accounts }: Case): [name: string, address: Address][] {
  return [
    ...Object.entries(policy.recipients),
    ...accounts.map(({ name, address }): [string, Address] => [name, address]),
  ];
}

/** The payee of a transfer, unless it is a contact or one of the wallet's accounts. */
function stranger(c: Case): Address | undefined {
  const { recipient } = c.facts;
  return recipient && !knownPayees(c).some(([, address]) => address === recipient) ? recipient : undefined;
}

const operationEnabled: Rule = ({ policy, agent, operation }) =>
  agentMay(policy, agent, operation)
    ? undefined
    : block('operation-not-enabled', `The policy does not let ${agent} use ${operation}. Only the owner can add it.`);

const notBlocked: Rule = ({ policy, facts: { recipient, allowance, x402 } }) => {
  // A blocked spender's allowance can still be taken away.
  const payees = [recipient, x402?.payTo, allowance?.amount ? allowance.spender : undefined];
  const blocked = payees.find((address) => address && policy.blocked.includes(address));
  return blocked && block('recipient-blocked', `The owner has blocked ${blocked}.`);
};

const noLookAlike: Rule = (c) => {
  const payee = stranger(c);
  const twin = payee && knownPayees(c).find(([, address]) => looksLike(payee, address));
  if (!twin) return undefined;
  const [name, address] = twin;
  const advice = 'That is how poisoned addresses are made. Pay by name, and never copy a payee from the history.';
  return block('recipient-look-alike', `${payee} is a look-alike of ${name}, who is ${address}. ${advice}`);
};

const payeeListed: Rule = (c) => {
  const payee = c.policy.unknownRecipients === 'deny' ? stranger(c) : undefined;
  const advice = `The owner can add it with \`leash book add NAME ${payee}\`.`;
  return payee && block('recipient-not-in-allowlist', `${payee} is not in the address book. ${advice}`);
};

const assetsListed: Rule = ({ policy, chain, agent, facts: { spend, touches = [] } }) => {
  const advice = 'The owner sets them with `leash policy edit`.';
  if (!chainsFor(policy, agent).some(([name]) => name === chain.name)) {
    return block(
      'asset-not-in-policy',
      `The policy gives ${agent} no limits on ${chain.name}, so nothing moves there. ${advice}`,
    );
  }
  const token = [...(spend ? [spend.token] : []), ...touches].find((asset) => !mayLeave(policy, chain, agent, asset));
  return (
    token &&
    block('asset-not-in-policy', `The policy gives ${agent} no limits for ${token.symbol} on ${chain.name}. ${advice}`)
  );
};

const priceKnown: Rule = ({ policy, chain, agent, facts: { spend, spendUsd } }) => {
  if (!spend || spendUsd !== 'unknown' || !needsUsd(policy, chain, agent)) return undefined;
  const advice = 'Try later; if it has no feed, the owner adds one with `leash chain set --feed`.';
  return block(
    'price-unavailable',
    `A dollar limit applies, and ${spend.token.symbol} has no trustworthy price now. ${advice}`,
  );
};

/** What is never allowed comes before what is only too much. */
const rules: Rule[] = [
  operationEnabled,
  notBlocked,
  noLookAlike,
  payeeListed,
  assetsListed,
  protocol.contractsListed,
  protocol.allowanceBounded,
  protocol.allowanceServes,
  protocol.slippageBounded,
  protocol.lossBounded,
  protocol.loanHealthy,
  protocol.debtBounded,
  protocol.sellerListed,
  withinLimits,
  priceKnown,
  (c) => feeRefusal(c, 'fees'),
];

export function firstRefusal(c: Case): Failure | undefined {
  for (const rule of rules) {
    const refusal = rule(c);
    if (refusal) return refusal;
  }
  return undefined;
}

/** Why the owner must be asked about a request that no rule refuses, a sentence each. */
export function questions(c: Case): string[] {
  const payee = c.policy.unknownRecipients === 'ask' ? stranger(c) : undefined;
  return [...(payee ? [`${payee} is not in the address book.`] : []), ...thresholdQuestions(c)];
}
