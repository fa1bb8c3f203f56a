import { getAddress } from 'viem/utils';
import { expect, test } from 'vitest';
import { chainsOf, presets } from './presets.ts';

test('every address of a preset carries its checksum', () => {
  const addresses = JSON.stringify(presets).match(/0x[0-9a-fA-F]+/g);
  expect(addresses.length).toBeGreaterThan(80);
  expect(addresses.map((address) => getAddress(address.toLowerCase()))).toEqual(addresses);
});

test("the owner's settings go over a preset, and an unknown chain counts as a real one", () => {
  const aavePool = presets.ethereum.contracts.aavePool;
  const chains = chainsOf({ base: { rpc: ['http://127.0.0.1:1'], contracts: { aavePool } }, mine: { id: 7 } });
  expect(chains.base).toEqual({
    ...presets.base,
    rpc: ['http://127.0.0.1:1'],
    contracts: { ...presets.base.contracts, aavePool },
  });
  expect(chains.mine).toMatchObject({ name: 'mine', id: 7, testnet: false, tokens: [] });
});
