import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { generatePrivateKey, privateKeyToAddress } from 'viem/accounts';
import { exchange } from '../src/chain/http.ts';
import type { Chain } from '../test/support/chain.ts';
import { newAddress, type Wallet } from '../test/support/wallet.ts';
import { interfacesOf } from './interfaces.ts';
import { expectOk, ms, printTable, race, run, target } from './measure.ts';
import { quietTrips } from './trips.ts';
import { viemSender } from './viem-send.ts';

const castPackage = `@foundry-rs/cast-${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
const cast = join(dirname(createRequire(import.meta.url).resolve(`${castPackage}/package.json`)), 'bin/cast');

/** `cast` and viem, each paying 1 USDC from a funded key of its own. */
export async function peersOf(chain: Chain, url: string, folder: string) {
  const [castKey, viemKey] = [generatePrivateKey(), generatePrivateKey()];
  for (const key of [castKey, viemKey]) await chain.fund(privateKeyToAddress(key), { ETH: '10', USDC: '10000' });
  const [token, to] = [chain.deployment.tokens.USDC.address, newAddress()];
  const options = { url, key: viemKey, token };
  // Bundled, as Leash is, so that neither pays for finding modules.
  const script = join(folder, 'viem-send.cjs');
  const contents = `import { viemSender } from './viem-send.ts'; viemSender(${JSON.stringify(options)})('${to}', 1000000n);`;
  await build({
    stdin: { contents, resolveDir: import.meta.dirname },
    outfile: script,
    bundle: true,
    minify: true,
    platform: 'node',
  });
  const warm = viemSender(options);
  const castArgs = [
    'send',
    token,
    'transfer(address,uint256)',
    to,
    '1000000',
    '--private-key',
    castKey,
    '--rpc-url',
    url,
  ];
  return {
    to,
    cast: (...more: string[]) => run(cast, [...castArgs, ...more], { HOME: folder }),
    viemProcess: () => run(process.execPath, [script]),
    viem: (amount = 1_000_000n) => warm(to, amount),
  };
}

/** A USDC payment to its receipt, through each interface and each peer. */
export async function benchSend(wallet: Wallet, chain: Chain) {
  const { proxy } = wallet;
  const peers = await peersOf(chain, proxy.url, wallet.home);
  const { use, close } = await interfacesOf(wallet);
  const pay = (through: keyof typeof use) => async () => {
    const input = { to: '@alice', amount: '1', token: 'USDC', broadcast: true, request_id: randomUUID() };
    expectOk(await use[through]('send', input), 'confirmed');
  };
  const ping = () =>
    exchange(proxy.url, {
      method: 'POST',
      body: '{"jsonrpc":"2.0","id":1,"method":"eth_chainId"}',
      timeoutMs: 5000,
      maxBytes: 999,
    });
  const contenders = {
    'leash send': pay('CLI'),
    'cast send': () => peers.cast(),
    'viem, a new process': peers.viemProcess,
    'Leash over MCP': pay('MCP'),
    "Leash's library": pay('library'),
    'viem, already running': () => peers.viem(),
    'two empty round trips': () => ping().then(ping),
  };
  proxy.setDelay(0);
  const near = await race(31, contenders);
  proxy.setDelay(50);
  const far = await race(21, contenders);
  const trips = {};
  for (const [name, work] of Object.entries(contenders)) trips[name] = await quietTrips(wallet, chain, work);
  await close();

  printTable(
    'A USDC payment, to its receipt',
    ['', 'Round trips', '0 ms added (ms)', '50 ms added (ms)'],
    Object.keys(contenders).map((name) => [name, trips[name], ms(near[name]), ms(far[name])]),
  );
  const share = far['leash send'] / far['cast send'];
  target(
    'CLI send to receipt, 50 ms',
    'at most half of `cast send`',
    `${ms(far['leash send'])} ms against ${ms(far['cast send'])}: ${share.toFixed(2)}`,
    share <= 0.5,
  );
  const over = far['Leash over MCP'] - far['two empty round trips'];
  target(
    'MCP send to receipt, 50 ms',
    '2 trips, and within 15 ms of them',
    `${trips['Leash over MCP']} trips, ${ms(over)} ms over`,
    over <= 15 && trips['Leash over MCP'] === 2,
  );
}
