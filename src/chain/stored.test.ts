import { expect, test } from 'vitest';
import { presets } from './presets.ts';
import { chainsOf, withoutToken, withToken } from './stored.ts';

const [usdc, weth, cbBtc] = presets.base.tokens;
const other = { symbol: 'MINE', address: `0x${'1'.repeat(40)}`, decimals: 2 };
const baseWith = (stored) => chainsOf({ base: stored }).base;

test("the owner's settings go over a preset, and an unknown chain counts as a real one", () => {
  const aavePool = presets.ethereum.contracts.aavePool;
  const chains = chainsOf({ base: { rpc: ['http://127.0.0.1:1'], contracts: { aavePool } }, mine: { id: 7 } });
  expect(chains.base).toEqual({
    ...presets.base,
    rpc: ['http://127.0.0.1:1'],
    contracts: { ...presets.base.contracts, aavePool },
  });
  expect(chains.mine).toMatchObject({ name: 'mine', id: 7, testnet: false, tokens: [] });
  expect(chainsOf({})).toEqual(presets);
});

test("a preset that has the name of the owner's chain, but not its id, gives it nothing", () => {
  expect(chainsOf({ sepolia: { id: 7 } }).sepolia).toEqual({ ...chainsOf({ x: { id: 7 } }).x, name: 'sepolia' });
});

test("the owner's token outranks a preset's with its symbol or address, and a feed follows the address", () => {
  const namesake = { ...other, symbol: 'cbBTC' };
  const renamed = { ...usdc, symbol: 'DOLLAR' };
  const { tokens, feeds } = baseWith({ tokens: [namesake, renamed] });
  expect(tokens).toEqual([weth, namesake, renamed]);
  expect(feeds).toEqual({
    ETH: presets.base.feeds.ETH,
    WETH: presets.base.feeds.WETH,
    DOLLAR: presets.base.feeds.USDC,
  });
  expect(baseWith(withoutToken('base', { tokens: [renamed] }, renamed)).tokens).toEqual([weth, cbBtc]);
});

test('undoing a change leaves nothing stored', () => {
  expect(withToken('base', withoutToken('base', {}, usdc), usdc)).toEqual({ unpinned: [] });
  const priced = { ...withToken('base', {}, other), feeds: { MINE: presets.base.feeds.USDC } };
  expect(withoutToken('base', priced, other)).toEqual({ tokens: [], feeds: {} });
});
