// What the parts of one run share: a chain, a wallet with paired agents, and the history that the checker gets.
import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { privateKeyToAddress } from 'viem/accounts';
import { post } from '../../src/client/transport.ts';
import { startChain } from '../support/chain.ts';
import { deployRecipient } from '../support/odd-tokens.ts';
import { passphrase, startWallet } from '../support/wallet.ts';
import { startZeroEx } from '../support/zeroex.ts';
import { type Call, dollars, type History, type Intent, type Json } from './check/history.ts';
import { longestCallMs } from './check/live.ts';
import { randomFor } from './random.ts';

export const agents = ['buyer', 'trader', 'payroll', 'intern'];
export const blockTimeMs = 80;
/** The safe block is this far behind the head, and no reorganisation is deeper. */
export const safeDepth = 6;

export type World = Awaited<ReturnType<typeof createWorld>>;
type Extras = { intent?: Intent; passphrase?: string; policy_bypass?: boolean };

export async function createWorld(seed: number) {
  const random = randomFor(seed, 'world');
  const chain = await startChain({ blockTime: 0 });
  const tokens = Object.fromEntries(agents.map((name) => [name, random.hex(24).slice(2)]));
  const [sideKey, rpcKey, apiKey] = [random.hex(32), random.hex(16).slice(2), random.hex(16).slice(2)];
  const zeroEx = await startZeroEx(chain, apiKey);
  const [weiPerUnit, { holder, registry }] = [10n ** 12n / dollars.ETH, zeroEx.contracts];
  zeroEx.buyAmount = ({ buyToken, sellAmount = '0' }) =>
    buyToken === chain.deployment.tokens.USDC.address
      ? BigInt(sellAmount) / weiPerUnit
      : BigInt(sellAmount) * weiPerUnit;
  const side = privateKeyToAddress(sideKey);
  const wallet = await startWallet(chain, {
    funds: { ETH: '1000', USDC: '1000000', WBTC: '10' },
    // The seed also picks how finality is known, and whether there is a second endpoint.
    chain: { blockTimeMs, depth: random.chance(0.5) ? safeDepth : undefined },
    vault(contents) {
      const config = contents.chains.sandbox ?? {};
      config.rpc = ['first', 'second'].slice(random.int(0, 1)).map((name) => `${config.rpc?.[0]}/${name}/${rpcKey}`);
      Object.assign(contents.config, { '0x-key': apiKey, '0x-url': zeroEx.url });
      Object.assign(config.contracts ?? {}, { zeroExAllowanceHolder: holder, zeroExRegistry: registry.address });
      contents.accounts.push({ name: 'side', address: side, privateKey: sideKey });
      contents.agents = Object.entries(tokens).map(([name, token]) => {
        return { name, tokenHash: createHash('sha256').update(token).digest('hex'), builtin: false, pairedAtMs: 0 };
      });
    },
  });
  await wallet.kill();
  process.on('exit', () => rmSync(wallet.home, { recursive: true, force: true }));
  await chain.fund(side, { ETH: '0.1', USDC: '100', WBTC: '1' });
  const moody = await deployRecipient(chain);
  await chain.pauseMining();

  const { contracts, tokens: assets } = chain.deployment;
  const history: History = {
    accounts: { main: wallet.address.toLowerCase(), side: side.toLowerCase() },
    contracts: {
      USDC: assets.USDC.address.toLowerCase(),
      WBTC: assets.WBTC.address.toLowerCase(),
      router: contracts.uniswapRouter.toLowerCase(),
      zeroEx: holder.toLowerCase(),
      faucet: contracts.aaveFaucet.toLowerCase(),
      pool: contracts.aavePool.toLowerCase(),
    },
    ...{ intents: [], calls: [], policies: [], edits: [], diskFaults: [], inclusions: [], faults: [], texts: {} },
    signatures: new Map(),
    secrets: {
      'the main key': wallet.privateKey.slice(2),
      'the side key': sideKey.slice(2),
      'the ledger key': wallet.ledgerKey,
      'the 0x key': apiKey,
      'the passphrase': passphrase,
      "the endpoint's key": rpcKey,
      ...Object.fromEntries(agents.map((name) => [`${name}'s token`, tokens[name]])),
    },
    end: { requests: [], audit: [], overview: { budgets: [] }, verified: {}, lastPayments: [] },
  };

  /** One call, on record. The caller `owner` gives the passphrase, and an agent its token. */
  async function call(caller: string, operation: string, input: Json = {}, { intent, ...more }: Extras = {}) {
    const body = { input, ...(caller === 'owner' && { passphrase }), ...more };
    const startMs = performance.now();
    const connection = { home: wallet.home, token: tokens[caller] };
    const reply: Json = await post(connection, operation, body, AbortSignal.timeout(longestCallMs));
    const owner = body.passphrase === passphrase;
    history.calls.push({ caller, operation, input, owner, intent, startMs, endMs: performance.now(), reply });
    return reply;
  }

  /** Calls until a keeper answers, and with `enough` until the answer is that. */
  async function insist(enough: (reply: Call['reply']) => boolean, ...args: Parameters<typeof call>): Promise<Json> {
    for (const deadlineMs = performance.now() + longestCallMs; ; await sleep(60)) {
      const reply = await call(...args);
      if (enough(reply)) return reply;
      if (performance.now() > deadlineMs) throw new Error(`${args[1]} keeps failing: ${reply.message}`);
    }
  }

  const addresses = (...names: string[]) => Object.fromEntries(names.map((name) => [name, random.hex(20)]));
  return {
    seed,
    chain,
    wallet,
    history,
    moody,
    zeroEx,
    contacts: { ...addresses('alice', 'bob', 'carol'), moody: moody.address.toLowerCase() } as Record<string, string>,
    others: addresses('stranger', 'thief', 'spender', 'seller') as Record<
      'stranger' | 'thief' | 'spender' | 'seller',
      string
    >,
    sellerUrl: '',
    /** The agents have finished, and no new fault begins. */
    calm: false,
    call,
    insist,
    fault: (kind: string) => void history.faults.push({ kind, atMs: performance.now() }),
  };
}

export const answered = ({ reason }: Json) => reason !== 'wallet-locked' && reason !== 'keeper-went-away';
export const succeeded = ({ ok }: Json) => ok;
