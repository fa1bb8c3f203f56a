// One run: a fresh chain and wallet, the agents and the owner at work under faults, then the checker's verdict.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { distDir } from '../support/chain.ts';
import { createAgents } from './agents.ts';
import { finish } from './calm.ts';
import { readChain } from './check/chain.ts';
import { check } from './check/check.ts';
import { serveEndpoints } from './endpoint.ts';
import { startNetwork } from './network.ts';
import { changePolicy, own } from './owner.ts';
import { randomFor } from './random.ts';
import { startSeller } from './seller.ts';
import { supervise } from './supervisor.ts';
import { weather } from './weather.ts';
import { blockTimeMs, createWorld } from './world.ts';

export interface Run {
  seed: number;
  operations: number;
  kills: number;
  keeperFile?: string;
}

/** Kills come in bursts, each due at an operation's number. */
function planKills({ seed, operations, kills }: Run) {
  const random = randomFor(seed, 'kills');
  const bursts: { dueAt: number; more: number }[] = [];
  for (let left = kills; left > 0; ) {
    const more = Math.min(left - 1, random.pick([0, 0, 0, 1, 1, 2]));
    bursts.push({ dueAt: random.int(1, operations), more });
    left -= 1 + more;
  }
  return { random, bursts: bursts.toSorted((a, b) => a.dueAt - b.dueAt) };
}

export async function simulate(run: Run) {
  const world = await createWorld(run.seed);
  const network = await startNetwork(world);
  const seller = await startSeller(world, network);
  const endpoints = serveEndpoints(world, network);
  const keeper = supervise(world, run.keeperFile ?? join(distDir, 'keeper.cjs'), endpoints);
  let over = false;
  const mining = (async () => {
    while (!over) await Promise.all([network.mine(), sleep(blockTimeMs)]);
  })();

  try {
    await changePolicy(world, randomFor(run.seed, 'first policy'));
    const agents = createAgents(world);
    const { random, bursts } = planKills(run);
    const killing = async () => {
      for (const { dueAt, more } of bursts) {
        while (agents.started() < dueAt && !over) await sleep(10);
        await keeper.kill(random, more);
      }
    };
    const working = Promise.all([agents.work(run.operations), killing()]).finally(() => (world.calm = true));
    await Promise.all([working, own(world), weather(world, network, keeper, endpoints.troubles)]);
    await finish(world, network, agents.newIntent);
    await keeper.stop();

    // Whatever was ever signed gets a last chance to land.
    for (const transaction of await network.pool.everSeen()) network.pool.add(transaction);
    over = true;
    await Promise.all([mining, network.mine()]);
    return check(world.history, await readChain(world.chain.rpc, network.firstBlock));
  } finally {
    over = true;
    await Promise.allSettled([keeper.stop(), mining]);
    seller.stop();
    world.zeroEx.stop();
    await Promise.all([world.wallet.stop(), world.chain.stop()]);
  }
}
