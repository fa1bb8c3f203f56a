import type { Check } from '../../../catalog/owner-results.ts';
import type { ChainConfig } from '../../../chain/config.ts';
import { askChainId } from '../../../chain/probe.ts';
import { readBlock } from '../../../chain/reads.ts';
import type { Keeper } from '../../keeper.ts';
import { chainsInUse } from '../../settings.ts';
import { chainView } from '../chains.ts';
import { hostOf } from '../urls.ts';
import { fail, ok, warn } from './check.ts';

const maxSkewSeconds = 120;

async function endpointsCheck({ settings }: Keeper, chain: ChainConfig): Promise<Check> {
  const name = `chain ${chain.name}`;
  const fix = `leash chain set ${chain.name} --rpc URL`;
  const answers = await Promise.all(
    chain.rpc.map(async (url) => ({ host: hostOf(url), answer: await askChainId(url) })),
  );
  const bad = answers.filter(({ answer }) => answer !== chain.id);
  if (bad.length > 0 || answers.length === 0) {
    const faults = bad.map(
      ({ host, answer }) =>
        `${host} ${typeof answer === 'string' ? answer : `serves chain ${answer}, not ${chain.id}`}.`,
    );
    return (bad.length < answers.length ? warn : fail)(name, faults.join(' ') || 'It has no endpoint.', fix);
  }
  const hosts = answers.map(({ host }) => host).join(', ');
  if (chain.testnet || chainView(settings, chain).configured) return ok(name, `Served by ${hosts}.`);
  return warn(
    name,
    `${hosts} answers, but it is a public endpoint, which limits its rate and sees your addresses.`,
    fix,
  );
}

async function clockCheck(keeper: Keeper, chains: ChainConfig[]): Promise<Check> {
  const heads = await Promise.allSettled(chains.map((chain) => readBlock(keeper.rpc(chain), 'latest')));
  const timesMs = heads.flatMap((head) => (head.status === 'fulfilled' ? head.value.timeMs : []));
  if (timesMs.length === 0) return warn('clock', 'No chain answered, so it is unchecked.', 'Fix the endpoints first.');
  const aheadSeconds = Math.round((Date.now() - Math.max(...timesMs)) / 1000);
  if (Math.abs(aheadSeconds) <= maxSkewSeconds) return ok('clock', 'It agrees with the newest block.');
  const skew = `${Math.abs(aheadSeconds)} s ${aheadSeconds > 0 ? 'ahead of' : 'behind'}`;
  const fix = 'Turn on network time (NTP). If the clock is right, the endpoint is not: set another.';
  return warn('clock', `It is ${skew} the newest block, which can delay budgets and make prices look stale.`, fix);
}

export function networkChecks(keeper: Keeper): Promise<Check[]> {
  const chains = chainsInUse(keeper.settings);
  return Promise.all([...chains.map((chain) => endpointsCheck(keeper, chain)), clockCheck(keeper, chains)]);
}
