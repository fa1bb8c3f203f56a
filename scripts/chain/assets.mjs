/** The sandbox's tokens, with their dollar prices and their terms on Aave (in basis points). */
export const ASSETS = {
  WETH: { feed: 'ETH', decimals: 18, dollars: 3000n, ltv: 8000n, threshold: 8250n, borrowed: 3000n, inEMode: true },
  USDC: { feed: 'USDC', decimals: 6, dollars: 1n, ltv: 7500n, threshold: 7800n, borrowed: 6000n, inEMode: false },
  WBTC: { feed: 'WBTC', decimals: 8, dollars: 60_000n, ltv: 7000n, threshold: 7500n, borrowed: 100n, inEMode: true },
};

/** The minor units of a token that are worth so many dollars. */
export const worth = (symbol, dollars) => (dollars * 10n ** BigInt(ASSETS[symbol].decimals)) / ASSETS[symbol].dollars;
