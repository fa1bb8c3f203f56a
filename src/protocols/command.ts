import type { PlanContext } from './protocol.ts';

/** A command to suggest, aimed at the request's own chain and account. */
export function commandFor({ chain, account, config }: PlanContext, words: string): string {
  const onChain = chain.name === config['default-chain'] ? '' : ` --chain ${chain.name}`;
  const ofAccount = account === config['default-account'] ? '' : ` --account ${account}`;
  return `leash ${words}${onChain}${ofAccount}`;
}
