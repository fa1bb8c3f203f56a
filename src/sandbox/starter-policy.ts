/** Loose enough to try everything, and tight enough to meet each kind of limit. */
export const sandboxPolicy = `# The sandbox's policy. Change it with \`leash --sandbox policy edit\`.
version: 1

# The address book is the allowlist.
recipients:
  alice: 0x70997970C51812dc3A010C7d01b50e0d17dc79C8
  bob: 0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC
unknownRecipients: deny # deny, ask or allow

chains:
  sandbox:
    # A day is the last 24 hours, and total never renews. Above askAbove a payment waits for the owner.
    assets:
      ETH: { perPayment: 2, perDay: 10, total: 50, askAbove: 1 }
      USDC: { perPayment: 250, perDay: 1000, total: 5000, askAbove: 100 }
      WETH: { perPayment: 2, perDay: 10, total: 50, askAbove: 1 }
      WBTC: { perPayment: 0.05, perDay: 0.2, total: 1, askAbove: 0.02 }
    fees: { perPayment: 0.01, perDay: 0.1, total: 1 }
    contracts: [uniswap-v3, aave-v3, aave-faucet]
    swap: { maxSlippageBps: 100, maxLossBps: 300 }
    aave: { minHealthFactor: 2.0, maxDebtUsd: 5000 }
`;
