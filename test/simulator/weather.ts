// The faults that come and go while the agents work.
import { setTimeout as sleep } from 'node:timers/promises';
import { abiWord } from '../../src/sandbox/anvil-rpc.ts';
import { type Trouble, troubles } from './endpoint.ts';
import { type Network, usualBaseFee } from './network.ts';
import { type Random, randomFor } from './random.ts';
import type { Supervisor } from './supervisor.ts';
import { safeDepth, type World } from './world.ts';

const hourSeconds = 3600;

/** Runs `act` again and again, with a random pause before each, until the run turns calm. */
export async function every(world: World, name: string, [lowMs, highMs]: number[], act: (random: Random) => unknown) {
  const random = randomFor(world.seed, name);
  for (;;) {
    const dueMs = performance.now() + random.int(lowMs ?? 0, highMs ?? 0);
    while (!world.calm && performance.now() < dueMs) await sleep(Math.min(200, dueMs - performance.now()));
    if (world.calm) return;
    await act(random);
  }
}

/** Each seed has far more of some faults than of others, which reaches states that an even mix does not. */
function pauses({ seed }: World, name: string, usualLongestMs: number): number[] {
  const longestMs = usualLongestMs * randomFor(seed, `${name} pace`).pick([0.15, 0.4, 1, 1]);
  return [longestMs / 10, longestMs];
}

function chainWeather(world: World, { state, pool, outside, reorganise, read }: Network) {
  const { accounts, contracts } = world.history;
  return [
    every(world, 'reorganisations', pauses(world, 'reorganisations', 5000), async (random) => {
      const remembered = random.chance(0.6);
      await reorganise(random.int(1, safeDepth), remembered);
      world.fault(remembered ? 'reorganisation' : 'reorganisation that forgets its transactions');
    }),
    every(world, 'fees', [2000, 12_000], async (random) => {
      world.fault('fee spike');
      state.baseFee = usualBaseFee * BigInt(random.pick([3, 4, 5, 8, 12, 10_000]));
      await sleep(state.baseFee > usualBaseFee * 100n ? 600 : random.int(500, 4500));
      state.baseFee = usualBaseFee;
    }),
    every(world, 'pool', pauses(world, 'pool', 3000), async (random) => {
      const forgets = random.chance(0.15);
      world.fault(forgets ? 'pool emptied' : 'old signatures return');
      if (forgets) return pool.forget();
      const seen = await pool.everSeen();
      for (const one of seen.toReversed())
        if (one.nonce >= (pool.nonces.get(one.from) ?? 0) && random.chance(0.5)) pool.force(one);
    }),
    every(world, 'moody', [100, 900], (random) => read(() => world.moody.setReverting(random.chance(0.4)))),
    // The side account is kept poor, so that its balance binds too.
    every(world, 'deposits', [500, 1500], () => {
      outside.push({ to: accounts.side as string, value: `0x${(10n ** 16n).toString(16)}` });
      outside.push({
        to: contracts.USDC,
        data: `0x40c10f19${abiWord(accounts.side as string)}${abiWord(15_000_000n)}`,
      });
    }),
  ];
}

function machineWeather(world: World, { state }: Network, keeper: Supervisor) {
  return [
    every(world, 'clock', [1000, 4000], async (random) => {
      const jump = random.weighted({ 'a day passes': 3, 'clock jumps ahead': 1, 'clock jumps back': 1 });
      const seconds = random.int(13, 30) * hourSeconds;
      world.fault(jump);
      if (jump === 'a day passes') state.aheadSeconds += seconds;
      else {
        keeper.set({ clockAheadMs: (state.aheadSeconds + (jump === 'clock jumps ahead' ? 2 : -2) * seconds) * 1000 });
        await sleep(random.int(300, 2000));
      }
      keeper.set({ clockAheadMs: state.aheadSeconds * 1000 });
    }),
    every(world, 'disk', pauses(world, 'disk', 8000), async (random) => {
      const [fromMs, forMs] = [performance.now(), random.int(50, 600)];
      world.fault('ledger writes fail');
      world.history.diskFaults.push({ fromMs, untilMs: fromMs + forMs + 5 });
      keeper.set({ diskFailsUntilMs: Date.now() + forMs, diskFailureShare: random.pick([0.3, 1]) });
      await sleep(forMs);
    }),
  ];
}

function endpointWeather(world: World, active: Set<Trouble>) {
  // In turn, so that even a short run meets every kind.
  let turn = world.seed;
  return ['one', 'another'].map((name) =>
    every(world, `${name} trouble`, [0, 1200], async (random) => {
      const kind = troubles[(turn++ * 5) % troubles.length] as Trouble['kind'];
      const share = kind === 'hang' ? 0.02 : random.pick([0.1, 0.3, 0.6, 1]);
      const trouble = { kind, share, endpoint: random.pick(['first', 'second', '/']) };
      active.add(trouble);
      await sleep(random.int(200, 1500));
      active.delete(trouble);
    }),
  );
}

export const weather = (world: World, network: Network, keeper: Supervisor, active: Set<Trouble>) =>
  Promise.all([
    ...chainWeather(world, network),
    ...machineWeather(world, network, keeper),
    ...endpointWeather(world, active),
  ]);
