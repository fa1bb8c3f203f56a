// Checks a chain's preset against an endpoint that the user names. docs/networks.md describes it.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { ChainConfig } from '../../src/chain/config.ts';
import { presets } from '../../src/chain/presets.ts';
import { Rpc } from '../../src/chain/rpc.ts';
import { askSecret } from '../../src/cli/prompt.ts';
import { parseServiceUrl } from '../../src/keeper/owner/urls.ts';
import { invalid, toFailure } from '../../src/money/errors.ts';
import { lookUp } from '../../src/money/text.ts';
import { sandboxChain } from '../../src/sandbox/chain-config.ts';
import { readDeployment } from '../../src/sandbox/deployment.ts';
import { contractChecks } from './contracts.ts';
import { checkChainId, methodChecks } from './endpoint.ts';
import { pay } from './pay.ts';
import { priceChecks } from './prices.ts';
import { fail, Report } from './report.ts';

const names = [...Object.keys(presets), 'sandbox'];
const usage = `Usage: npm run test:live -- CHAIN --rpc URL [--pay TO [--token SYMBOL] [--yes] [--sandbox]]
CHAIN is one of ${names.join(', ')}.
npm prints its arguments, so give a URL with a key on stdin (--rpc -) or in LEASH_LIVE_RPC.`;

/** No message here repeats an argument, since any of them may be the URL. */
function readArguments() {
  const [text, flag] = [{ type: 'string' }, { type: 'boolean' }] as const;
  try {
    const options = { rpc: text, pay: text, token: text, yes: flag, sandbox: flag, help: flag };
    return parseArgs({ options, allowPositionals: true });
  } catch {
    throw invalid('bad-arguments', 'An option is unknown, or lacks its value.');
  }
}

async function chainToCheck([typed = '', ...rest]: string[], given: string | undefined): Promise<ChainConfig> {
  const name = typed.toLowerCase();
  if (!names.includes(name) || rest.length > 0) throw invalid('unknown-chain', 'Name one chain to check.');
  if (!given) throw invalid('no-endpoint', 'Name an endpoint: this check has no default.');
  const url = parseServiceUrl(given === '-' ? await askSecret('Endpoint URL') : given);
  const preset = lookUp(presets, name);
  return preset
    ? { ...preset, rpc: [url] }
    : sandboxChain(readDeployment(join(import.meta.dirname, '../../dist')), url);
}

async function main(): Promise<void> {
  const { positionals, values } = readArguments();
  if (values.help) return console.log(usage);
  const chain = await chainToCheck(positionals, values.rpc ?? process.env.LEASH_LIVE_RPC);
  const rpc = new Rpc(chain);
  const report = new Report();
  await report.run([['chain id', () => checkChainId(chain.rpc[0] as string, chain)]]);
  if (report.passed)
    await report.run([...contractChecks(rpc, chain), ...priceChecks(rpc, chain), ...methodChecks(rpc)]);
  const { pay: to } = values;
  if (to !== undefined) {
    const withheld = fail('Nothing was paid, because a check failed.');
    await report.run([['payment', async () => (report.passed ? pay(rpc, { ...values, to }) : withheld)]]);
  }
  const { ok, warn, FAIL } = report.counts;
  console.log(`\n${chain.name}: ${ok} passed, ${warn} warned, ${FAIL} failed.`);
  process.exitCode = report.passed ? 0 : 1;
}

await main().catch((thrown) => {
  console.error(`${toFailure(thrown).message}\n\n${usage}`);
  process.exitCode = 2;
});
