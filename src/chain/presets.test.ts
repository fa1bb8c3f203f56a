import { getAddress } from 'viem/utils';
import { expect, test } from 'vitest';
import { presets } from './presets.ts';
import { legsOf } from './prices.ts';

const chains = Object.values(presets);
const repeated = (values) => values.filter((value, at) => values.indexOf(value) !== at);
const feedAddresses = ({ feeds: { WETH, ...feeds } }) =>
  Object.values(feeds).flatMap((feed) => legsOf(feed).map(({ address }) => address));

test('every address of a preset carries its checksum', () => {
  const addresses = JSON.stringify(presets).match(/0x[0-9a-fA-F]+/g);
  expect(addresses.length).toBeGreaterThan(80);
  expect(addresses.map((address) => getAddress(address.toLowerCase()))).toEqual(addresses);
});

test.each(chains)('on $name an address or a symbol has one meaning', (chain) => {
  const { weth, ...contracts } = chain.contracts;
  const tokens = chain.tokens.map(({ address }) => address);
  expect(repeated([...tokens, ...Object.values(contracts), ...feedAddresses(chain)])).toEqual([]);
  expect(repeated([chain.coin, ...chain.tokens.map(({ symbol }) => symbol.toUpperCase())])).toEqual([]);
  expect(tokens).toContain(weth);
  expect(chain.feeds.WETH).toEqual(chain.feeds.ETH);
});

test('no two presets share an id, an endpoint, an explorer, a feed or a USDC', () => {
  const own = chains.flatMap((chain) => [
    chain.id,
    ...chain.rpc,
    chain.explorer,
    ...feedAddresses(chain),
    chain.tokens.find(({ symbol }) => symbol === 'USDC').address,
  ]);
  expect(repeated(own)).toEqual([]);
});

test.each(chains.filter(({ testnet }) => !testnet))('on $name every asset has a feed', ({ coin, tokens, feeds }) => {
  expect(Object.keys(feeds).sort()).toEqual([coin, ...tokens.map(({ symbol }) => symbol)].sort());
});
