// x402 sellers on loopback. Both settle through the official facilitator, on the local chain.
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { createAdaptorServer } from '@hono/node-server';
import { x402Facilitator } from '@x402/core/facilitator';
import { x402ResourceServer } from '@x402/core/server';
import { toFacilitatorEvmSigner } from '@x402/evm';
import { registerExactEvmScheme } from '@x402/evm/exact/facilitator';
import { ExactEvmScheme } from '@x402/evm/exact/server';
import { EVM_NETWORK_CHAIN_ID_MAP, NETWORKS } from '@x402/evm/v1';
import { paymentMiddleware } from '@x402/hono';
import { Hono } from 'hono';
import { createPublicClient, encodeFunctionData, http } from 'viem';
import type { Chain } from './chain.ts';
import type { Json } from './proxy-hooks.ts';
import { newAddress } from './wallet.ts';

const domain = { name: 'USDC', version: '2' };
const networkOf = (chain: Chain) => `eip155:${chain.deployment.chainId}` as const;

function facilitatorOn(chain: Chain): Json {
  // Version 1 knows networks only from this table.
  Object.assign(EVM_NETWORK_CHAIN_ID_MAP, { sandbox: chain.deployment.chainId });
  if (!NETWORKS.includes('sandbox')) NETWORKS.push('sandbox');
  const client: Json = createPublicClient({ transport: http(chain.url), pollingInterval: 10 });
  const address = chain.deployment.contracts.admin;
  const sendTransaction = async (call: Json) => (await chain.sendAs(address, call)).transactionHash;
  const signer = toFacilitatorEvmSigner({
    ...client,
    address,
    sendTransaction,
    writeContract: (call: Json) => sendTransaction({ to: call.address, data: encodeFunctionData(call) }),
  });
  return registerExactEvmScheme(new x402Facilitator(), { signer, networks: networkOf(chain) });
}

async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => void server.close().closeAllConnections(),
  };
}

/** The official middleware: `GET /weather` and `POST /echo` cost 0.01 USDC, and `GET /report` 0.04. */
export async function startOfficialSeller(chain: Chain) {
  const [payTo, network, facilitator] = [newAddress(), networkOf(chain), facilitatorOn(chain)];
  const server = new x402ResourceServer({
    verify: (payment, offer) => facilitator.verify(payment, offer),
    settle: (payment, offer) => facilitator.settle(payment, offer),
    getSupported: async () => facilitator.getSupported(),
  }).register(network, new ExactEvmScheme());
  const asset = chain.deployment.tokens.USDC.address;
  const costs = (amount: string) => ({
    accepts: { scheme: 'exact', network, payTo, price: { amount, asset, extra: domain } },
  });
  const routes = { 'GET /weather': costs('10000'), 'POST /echo': costs('10000'), 'GET /report': costs('40000') };
  const app = new Hono()
    .use(paymentMiddleware(routes, server))
    .get('/weather', (c) => c.json({ sky: 'clear' }))
    .post('/echo', async (c) => c.json({ got: await c.req.json(), key: c.req.header('x-api-key') }));
  return { payTo, ...(await listen(createAdaptorServer({ fetch: app.fetch }) as Server)) };
}

type Answer = { status: number; headers?: Record<string, string>; body?: string | Buffer } | 'drop' | 'hang';

/** A seller that does as a test says. Until told otherwise it asks 0.01 USDC, settles and answers `goods`. */
export async function startSeller(chain: Chain) {
  const [payTo, facilitator] = [newAddress(), facilitatorOn(chain)];
  const asset = chain.deployment.tokens.USDC.address;
  const common = { scheme: 'exact', asset, payTo, maxTimeoutSeconds: 60, extra: domain };
  const offer = (changes = {}) => ({ ...common, network: networkOf(chain), amount: '10000', ...changes });
  const offerV1 = { ...common, network: 'sandbox', maxAmountRequired: '10000', resource: '/', description: '' };
  const challenge = (accepts = [offer()], url = '/'): Answer => {
    const header = Buffer.from(JSON.stringify({ x402Version: 2, resource: { url }, accepts })).toString('base64');
    return { status: 402, headers: { 'payment-required': header } };
  };
  const settle = async (payment: Json) => {
    const result = await facilitator.settle(payment, payment.accepted ?? offerV1);
    if (!result.success) throw new Error(result.errorReason);
  };
  const honest = {
    unpaid: (url: string): Answer => challenge(undefined, url),
    paid: (payment: Json): Answer | Promise<Answer> => settle(payment).then(() => ({ status: 200, body: 'goods' })),
  };
  const seen: { method?: string; url: string; headers: Json; body: string; payment?: Json }[] = [];
  const seller = {
    ...honest,
    payTo,
    offer,
    offerV1,
    challenge,
    settle,
    seen,
    asks: (...changes: object[]) => void Object.assign(seller, { unpaid: () => challenge(changes.map(offer)) }),
    payments: () => seen.flatMap(({ payment }) => payment ?? []),
    signatures: () => new Set(seller.payments().map(({ payload }) => payload.signature)).size,
    behave: () => void Object.assign(seller, honest),
  };
  const server = createServer(async (request, response) => {
    const { method, url = '', headers } = request;
    const header = headers['payment-signature'] ?? headers['x-payment'];
    const payment = header && JSON.parse(Buffer.from(String(header), 'base64').toString());
    seen.push({ method, url, headers, payment, body: await text(request) });
    const answer = await Promise.resolve(payment ? seller.paid(payment) : seller.unpaid(url)).catch(
      (error): Answer => ({ status: 402, body: error.message }),
    );
    if (answer === 'drop') request.socket.destroy();
    else if (answer !== 'hang') response.writeHead(answer.status, answer.headers).end(answer.body);
  });
  return Object.assign(seller, await listen(server));
}
