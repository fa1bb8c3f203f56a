import { type ChainConfig, findToken } from '../chain/config.ts';
import { chainsOf } from '../chain/stored.ts';

/** The text that `policy init` writes: very low limits, and nobody to pay. */
export function starterPolicy(name: string): string {
  // It is written without the vault, so only a preset's tokens are known.
  const chain = chainsOf({ [name]: {} })[name] as ChainConfig;
  const usdc = findToken(chain, 'USDC') ? '      USDC: { perPayment: 1, perDay: 2, total: 5 }\n' : '';
  return `# What agents may do with this wallet. After an edit nothing moves until you run \`leash policy apply\`.
version: 1

# The address book is the allowlist. Add a contact with \`leash book add NAME ADDRESS\`.
recipients: {}
unknownRecipients: deny # deny, ask or allow
blocked: []

chains:
  ${chain.name}:
    # An asset that is not listed cannot leave. A day is the last 24 hours, and total never renews.
    # Add askAbove or askAbovePerDay to be asked before larger payments.
    assets:
${usdc}      ${chain.coin}: { perPayment: 0.0005, perDay: 0.001, total: 0.002 }
    # Network fees, in ${chain.coin}.
    fees: { perPayment: 0.0005, perDay: 0.002, total: 0.01 }
    # To allow swaps and lending, list uniswap-v3, 0x or aave-v3.
    contracts: []
`;
}
