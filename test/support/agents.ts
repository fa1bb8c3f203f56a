import { createHash } from 'node:crypto';

export const tokenOf = (agent: string) => `token-of-${agent}`;

/** For `startWallet`'s `vault`: these agents are paired from the start. */
export const paired =
  (...names: string[]) =>
  (contents) => {
    for (const name of names) {
      const tokenHash = createHash('sha256').update(tokenOf(name)).digest('hex');
      contents.agents.push({ name, tokenHash, builtin: false, pairedAt: new Date().toISOString() });
    }
  };
