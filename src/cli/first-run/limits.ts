import { existsSync } from 'node:fs';
import { homeFiles } from '../../catalog/wire.ts';
import type { Connection } from '../../client/connection.ts';
import { dataOf, ownerCall } from '../../client/owner.ts';
import { formatUnits, larger, parseAmount, parseUnits } from '../../money/amount.ts';
import { invalid } from '../../money/errors.ts';
import { writeDurably } from '../../money/files.ts';
import { confirm, declined, tell } from '../prompt.ts';
import { render } from '../show/show.entry.ts';
import { done } from '../show/style.ts';
import { askFor, choose, heading } from './menu.ts';

interface Asset {
  symbol: string;
  decimals: number;
}

/** One asset's line of the policy. Each suggestion follows from the answer before it. */
async function askLimits(asset: Asset, usualPerPayment: string): Promise<string> {
  const shown = (units: bigint): string => formatUnits(units, asset.decimals);
  const atLeast = (floor: bigint) => (typed: string) => {
    const units = parseAmount(typed, asset);
    if (units < floor) throw invalid('limit-too-low', `That is less than the limit above, ${shown(floor)}.`);
    return units;
  };
  const perPayment = await askFor(`Most ${asset.symbol} in one payment`, usualPerPayment, atLeast(0n));
  const perDay = await askFor('Most in 24 hours', shown(perPayment * 4n), atLeast(perPayment));
  const total = await askFor('Most ever, until you raise it', shown(perDay * 5n), atLeast(perDay));
  const askAbove = await askFor('Ask you first above', shown((perPayment * 2n) / 5n), (typed) =>
    parseUnits(typed, asset),
  );
  const askPerDay = shown(larger(perDay / 2n, askAbove));
  const asks = askAbove < perPayment ? `, askAbove: ${shown(askAbove)}, askAbovePerDay: ${askPerDay}` : '';
  if (asks) tell(`You are also asked once a day's payments pass ${askPerDay}, so that splitting one does not help.`);
  return `      ${asset.symbol}: { perPayment: ${shown(perPayment)}, perDay: ${shown(perDay)}, total: ${shown(total)}${asks} }`;
}

async function askPolicy(wallet: Connection, chain: string): Promise<string> {
  const { tokens } = dataOf(await ownerCall(wallet, 'token_list', { chain }));
  const coin =
    dataOf(await ownerCall(wallet, 'chain_list', {})).chains.find(({ name }) => name === chain)?.coin ?? 'ETH';
  const usdc = tokens.find(({ symbol }) => symbol === 'USDC');
  heading('Your first limits');
  tell(`No agent can pass them, and only your passphrase raises them.${usdc ? '\n1 USDC is 1 US dollar.' : ''}`);
  const assets = usdc ? [await askLimits(usdc, '5')] : [];
  if (!usdc || (await confirm(`May agents send ${coin} too, apart from paying fees with it?`))) {
    assets.push(await askLimits({ symbol: coin, decimals: 18 }, '0.002'));
  }
  const strangers = await choose('When an agent wants to pay someone who is not in your address book:', {
    ask: 'Ask me each time',
    deny: 'Refuse',
    allow: 'Allow it, within the limits',
  });
  const fees = chain === 'ethereum' ? '0.002, perDay: 0.005, total: 0.02' : '0.0005, perDay: 0.002, total: 0.01';
  return `# What agents may do with this wallet. Change it with \`leash policy edit\`.
version: 1

# Add a contact with \`leash book add NAME ADDRESS\`.
recipients: {}
unknownRecipients: ${strangers} # deny, ask or allow

chains:
  ${chain}:
    # An asset that is not listed cannot leave. A day is the last 24 hours, and total never renews.
    assets:
${assets.join('\n')}
    # Network fees, in ${coin}.
    fees: { perPayment: ${fees} }
    # To allow swaps and lending, list uniswap-v3, 0x or aave-v3.
    contracts: []
`;
}

/** Anyone could have written a file that is already there, so it is shown before it is applied. */
async function reviewedPolicy(wallet: Connection): Promise<string> {
  const review = dataOf(await ownerCall(wallet, 'policy_review', {}));
  heading('policy.yaml holds limits that were never applied');
  tell(render('policy_review', review));
  if (await confirm('Apply them?')) return review.text;
  tell('`leash policy edit` changes them.');
  throw declined();
}

/** Gives a wallet that has no policy its first one. */
export async function setFirstLimits(
  wallet: Connection,
  chain: string,
  passphrase: () => Promise<string>,
): Promise<void> {
  const { policy } = homeFiles(wallet.home);
  const written = existsSync(policy);
  const text = written ? await reviewedPolicy(wallet) : await askPolicy(wallet, chain);
  if (!written) writeDurably(policy, text, { keepExisting: true });
  dataOf(await ownerCall(wallet, 'policy_apply', { text }, await passphrase()));
  tell(done('The limits are in force, with a small budget for fees.'));
}
