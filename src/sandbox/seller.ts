import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { abiWord, sendAs } from './anvil-rpc.ts';
import type { Deployment } from './deployment.ts';

const payTo = '0x15d34AAf54267DB7D7c367839AAf71A00a2C6A65';
const price = 10_000n;
/** The form that takes v, r and s. */
const TRANSFER_WITH_AUTHORIZATION = '0xe3ee160e';

/** The token checks the signature against our own payee and price, so it reverts on any other payment. */
async function collect(rpcUrl: string, { tokens, contracts }: Deployment, header: string): Promise<void> {
  const { authorization, signature } = JSON.parse(Buffer.from(header, 'base64').toString()).payload;
  const { from, validAfter, validBefore, nonce } = authorization;
  const [r, s, v] = [signature.slice(0, 66), `0x${signature.slice(66, 130)}`, `0x${signature.slice(130)}`];
  const words = [from, payTo, price, validAfter, validBefore, nonce, v, r, s].map(abiWord);
  await sendAs(rpcUrl, contracts.admin, {
    to: tokens.USDC.address,
    data: TRANSFER_WITH_AUTHORIZATION + words.join(''),
  });
}

/** An x402 seller of forecasts at 0.01 USDC each, for the demo. It settles on the local chain before it answers. */
export async function startSeller(rpcUrl: string, deployment: Deployment): Promise<{ url: string; stop(): void }> {
  const offer = {
    scheme: 'exact',
    network: `eip155:${deployment.chainId}`,
    amount: price.toString(),
    asset: deployment.tokens.USDC.address,
    payTo,
    maxTimeoutSeconds: 60,
    extra: { name: 'USDC', version: '2' },
  };
  const server = createServer((request, response) => {
    const challenge = JSON.stringify({ x402Version: 2, resource: { url: request.url }, accepts: [offer] });
    collect(rpcUrl, deployment, String(request.headers['payment-signature'])).then(
      () => response.writeHead(200, { 'content-type': 'application/json' }).end('{"forecast":"clear","celsius":21}'),
      () => response.writeHead(402, { 'payment-required': Buffer.from(challenge).toString('base64') }).end(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, stop: () => server.close().closeAllConnections() };
}
