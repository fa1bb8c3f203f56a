// An x402 seller whose word is worth nothing: it may take the money and deny it, take it late, or never take it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { encodeFunctionData, getAddress, parseAbi } from 'viem/utils';
import type { Json } from './check/history.ts';
import type { Network } from './network.ts';
import { randomFor } from './random.ts';
import type { World } from './world.ts';

const abi = parseAbi(['function transferWithAuthorization(address,address,uint256,uint256,uint256,bytes32,bytes)']);
const encoded = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64');

/** The price of `/item/N` is N minor units. */
export async function startSeller(world: World, network: Network) {
  const { history, chain, others } = world;
  const random = randomFor(world.seed, 'seller');
  const asset = history.contracts.USDC;

  function challenge(path: string) {
    const terms = { scheme: 'exact', network: `eip155:${chain.deployment.chainId}`, maxTimeoutSeconds: 60 };
    const price = { amount: path.split('/').at(-1), asset: getAddress(asset), payTo: getAddress(others.seller) };
    const accepts = [{ ...terms, ...price, extra: { name: 'USDC', version: '2' } }];
    return { 'payment-required': encoded({ x402Version: 2, resource: { url: world.sellerUrl + path }, accepts }) };
  }

  function take({ authorization: { from, to, value, validAfter, validBefore, nonce }, signature }: Json) {
    const seen = { atMs: performance.now(), chainTime: network.state.time };
    const parties = { from: from.toLowerCase(), to: to.toLowerCase() };
    if (!history.signatures.has(nonce))
      history.signatures.set(nonce, { hash: nonce, ...parties, value: BigInt(value), ...seen });
    const data = encodeFunctionData({ abi, args: [from, to, value, validAfter, validBefore, nonce, signature] });
    const delayMs = random.pick([0, 0, 0, 0, 300, 2000, undefined]);
    if (delayMs !== undefined)
      setTimeout(() => network.outside.push({ to: asset, data, signature: nonce }), delayMs).unref();
  }

  const server = createServer(({ url = '/', headers }, response) => {
    const payment = headers['payment-signature'];
    if (!payment) return void response.writeHead(402, challenge(url)).end('{}');
    take(JSON.parse(Buffer.from(`${payment}`, 'base64').toString()).payload);
    const answer = random.weighted({ goods: 6, 'asks again': 1, 'HTTP 500': 1, 'hangs up': 1 });
    if (answer !== 'goods') world.fault(`seller ${answer}`);
    if (answer === 'hangs up') response.destroy();
    else if (answer === 'asks again') response.writeHead(402, challenge(url)).end('{}');
    else response.writeHead(answer === 'goods' ? 200 : 500).end(answer);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.sellerUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { stop: () => server.close().closeAllConnections() };
}
