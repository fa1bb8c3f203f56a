import { expect, test } from 'vitest';
import { chainsInUse, settingsOf } from './settings.ts';

test('a chain that the wallet has sent on stays in use after the policy drops it', () => {
  const startingNonces = { '42161 0x70997970C51812dc3A010C7d01b50e0d17dc79C8': 0 };
  const stored = { policy: null, chains: {}, config: { 'default-chain': 'base' }, startingNonces };
  expect(chainsInUse(settingsOf(stored)).map(({ name }) => name)).toEqual(['base', 'arbitrum']);
});
