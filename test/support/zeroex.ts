// A stand-in for 0x's Swap API v2 on loopback. Its quotes really execute, through contracts/ZeroEx.sol.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { encodeAbiParameters, encodeFunctionData, parseAbiParameters, zeroAddress, zeroHash } from 'viem';
import { compiledArtifacts } from '../../scripts/chain/artifacts.mjs';
import { nativeAddress } from '../../src/money/token.ts';
import type { Chain } from './chain.ts';
import { deployerOn } from './deployer.ts';

type Reply = { status: number; body: unknown };

/** Every part of a quote's transaction, so that a test can get any one of them wrong. */
function honestParts(query, buyAmount: bigint, contracts) {
  const sellsCoin = query.sellToken === nativeAddress;
  const amount = BigInt(query.sellAmount);
  return {
    to: contracts.holder,
    value: sellsCoin ? amount : 0n,
    operator: contracts.settler,
    target: contracts.settler,
    token: sellsCoin ? zeroAddress : query.sellToken,
    amount,
    selector: '0x1fff991f',
    recipient: query.taker,
    buyToken: query.buyToken,
    minAmountOut: (buyAmount * (10_000n - BigInt(query.slippageBps ?? 100))) / 10_000n,
    paidOut: buyAmount,
    source: 'Market_Maker',
  };
}
export type QuoteParts = ReturnType<typeof honestParts>;

export async function startZeroEx(chain: Chain, key: string) {
  const artifactOf = await compiledArtifacts(['contracts/ZeroEx.sol']);
  const deploy = deployerOn(chain).from(artifactOf);
  const holder = (await deploy('AllowanceHolder')).address;
  const settler = (await deploy('Settler', holder)).address;
  const registry = await deploy('SettlerRegistry');
  await registry.write('set', settler, zeroAddress);
  await chain.fund(settler, { ETH: '1000', USDC: '1000000' });

  const standIn = {
    url: '',
    contracts: { holder, settler, registry },
    queries: [] as Record<string, string>[],
    /** What the next quotes offer; with none there is no liquidity. */
    buyAmount: undefined as bigint | ((query: Record<string, string>) => bigint) | undefined,
    wrong: {} as Partial<QuoteParts>,
    /** In place of any quote. */
    reply: undefined as Reply | undefined,
    reset() {
      Object.assign(standIn, { queries: [], buyAmount: undefined, wrong: {}, reply: undefined });
    },
    stop: () => server.close().closeAllConnections(),
  };

  function quote(query, buyAmount: bigint) {
    const honest = honestParts(query, buyAmount, standIn.contracts);
    const parts = { ...honest, ...standIn.wrong };
    const trade = [query.taker, query.sellToken, honest.amount, parts.paidOut] as const;
    const action = encodeAbiParameters(parseAbiParameters('address, address, uint256, uint256'), trade);
    const execute = encodeFunctionData({
      abi: artifactOf('Settler').abi,
      functionName: 'execute',
      args: [parts, [action], zeroHash],
    });
    const args = [parts.operator, parts.token, parts.amount, parts.target, parts.selector + execute.slice(10)];
    const data = encodeFunctionData({ abi: artifactOf('AllowanceHolder').abi, functionName: 'exec', args });
    return {
      liquidityAvailable: true,
      sellAmount: query.sellAmount,
      buyAmount: `${buyAmount}`,
      minBuyAmount: `${honest.minAmountOut}`,
      allowanceTarget: parts.to,
      route: { fills: [{ source: parts.source, proportionBps: '10000' }] },
      issues: { allowance: null, balance: null, simulationIncomplete: false, invalidSourcesPassed: [] },
      transaction: { to: parts.to, data, value: `${parts.value}`, gas: '300000', gasPrice: '1' },
    };
  }

  function answer(url: URL, headers): Reply {
    const query = Object.fromEntries(url.searchParams);
    standIn.queries.push(query);
    if (standIn.reply) return standIn.reply;
    if (headers['0x-api-key'] !== key) return { status: 401, body: { message: 'Unauthorized' } };
    const isQuote = url.pathname === '/swap/allowance-holder/quote' && headers['0x-version'] === 'v2';
    if (!isQuote || Number(query.chainId) !== chain.deployment.chainId) {
      return { status: 400, body: { name: 'INPUT_INVALID', message: 'The input is invalid' } };
    }
    const buyAmount = typeof standIn.buyAmount === 'function' ? standIn.buyAmount(query) : standIn.buyAmount;
    return { status: 200, body: buyAmount ? quote(query, buyAmount) : { liquidityAvailable: false, zid: '0x1' } };
  }

  const server = createServer((request, response) => {
    const { status, body } = answer(new URL(request.url ?? '/', standIn.url), request.headers);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  standIn.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return standIn;
}
