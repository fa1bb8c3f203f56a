export interface Step {
  /** What the reader is told before the command runs. */
  story?: string;
  /** `$NAME` stands for a variable that the demo sets. */
  command: string;
  /** Whether it must be refused. */
  refused?: true;
  /** Only its first line is printed. */
  brief?: true;
  /** What its output must hold for the story to be true. */
  shows: RegExp;
}

const go = (id: string): string => `--broadcast --yes --request-id ${id}`;
const payAlice = `send @alice 5 --token USDC ${go('invoice-1')}`;

export const steps: Step[] = [
  {
    story: 'The owner has set limits. The agent can read them, but not change them.',
    command: 'policy show',
    shows: /USDC +250 +1000 of 1000/,
  },
  {
    story: 'Every payment is first a preview: whole addresses, the fee, the budget afterwards.',
    command: 'send @alice 5 --token USDC',
    shows: /^Preview: .*5 USDC[\s\S]*995 USDC today/,
  },
  { story: 'Now for real, under a request id.', command: payAlice, shows: /^Confirmed: .*5 USDC[\s\S]*0x[\da-f]{64}/ },
  {
    story: 'The agent crashes and tries again. The same id never pays twice.',
    command: payAlice,
    shows: /^Confirmed: [\s\S]*nothing new was sent/,
  },
  { command: 'balance USDC', shows: /USDC +9995 / },
  {
    story: 'Someone talks the agent into paying a stranger.',
    command: `send 0x90F79bf6EB2c4f870365E785982E1f101E93b906 5 --token USDC ${go('scam-1')}`,
    refused: true,
    shows: /recipient-not-in-allowlist/,
  },
  {
    story: 'Or into paying too much.',
    command: `send @bob 300 --token USDC ${go('invoice-2')}`,
    refused: true,
    shows: /per-payment-exceeded/,
  },
  {
    story: 'It can swap on Uniswap, with a minimum that the chain enforces.',
    command: `swap ETH USDC 0.1 ${go('swap-1')}`,
    shows: /^Confirmed: [\s\S]*Received +29\d\.\d+ USDC/,
  },
  {
    story: 'And take a loan on Aave. First the collateral:',
    command: `aave faucet WBTC 0.01 ${go('faucet-1')}`,
    shows: /^Confirmed: /,
    brief: true,
  },
  { command: `aave supply WBTC 0.005 --approve ${go('supply-1')}`, shows: /^Confirmed: /, brief: true },
  {
    story: 'The policy wants a health factor of 2, so one loan is too large and a smaller one is not.',
    command: `aave borrow USDC 150 ${go('loan-1')}`,
    refused: true,
    shows: /hf-would-drop-below-min:1\.500<2\.0/,
  },
  { command: `aave borrow USDC 100 ${go('loan-2')}`, shows: /^Confirmed: [\s\S]*Health .*2\.2[45]/ },
  {
    story: 'An API charges by the call, with x402. The owner allows that seller, and the agent buys one.',
    command: 'x402 allow $SELLER/weather --passphrase-file $PASSPHRASE_FILE',
    shows: /asks 0\.01 USDC/,
    brief: true,
  },
  { command: `x402 $SELLER/weather ${go('weather-1')}`, shows: /^Confirmed: Pay 0\.01 USDC[\s\S]*"forecast"/ },
  {
    story: 'Everything is on record, the refusals too.',
    command: 'ledger',
    shows: /loan-1 +refused[\s\S]*invoice-2 +refused[\s\S]*scam-1 +refused[\s\S]*invoice-1 +confirmed/,
  },
];
