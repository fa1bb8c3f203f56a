version: 1
recipients:
  alice: "0x70997970C51812dc3A010C7d01b50e0d17dc79C8"
repeatWindow: 0s
chains:
  sandbox:
    fees:
      perPayment: unlimited
      perDay: unlimited
      total: unlimited
    contracts:
      - uniswap-v3
    assets:
      ETH:
        perPayment: unlimited
        perDay: unlimited
        total: unlimited
      WETH:
        perPayment: unlimited
        perDay: unlimited
        total: unlimited
      USDC:
        perPayment: 50
        perDay: 100
        total: 100
        askAbove: 10
      WBTC:
        perPayment: unlimited
        perDay: unlimited
        total: unlimited
