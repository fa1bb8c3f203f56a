// The owner, who answers requests, changes the policy, and freezes and unfreezes, all at the same time.
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Json } from './check/history.ts';
import type { Random } from './random.ts';
import { nextTerms, policyText } from './terms.ts';
import { every } from './weather.ts';
import { agents, answered, succeeded, type World } from './world.ts';

export async function changePolicy(world: World, random: Random): Promise<string> {
  const { history, wallet, insist } = world;
  const { data } = await insist(succeeded, 'owner', 'overview');
  const terms = nextTerms(world, random, data.budgets);
  const text = policyText(world, terms);
  const before = history.policies.at(-1);
  history.policies.push({ terms, fromMs: performance.now(), untilMs: Number.POSITIVE_INFINITY });
  writeFileSync(wallet.files.policy, text);
  await insist(succeeded, 'owner', 'policy_apply', { text });
  if (before) before.untilMs = performance.now();
  return text;
}

async function loosenBehindTheirBack({ wallet, history, fault }: World, text: string): Promise<void> {
  fault('policy.yaml loosened by an agent');
  writeFileSync(wallet.files.policy, text.replace(/(perPayment|perDay|total): .*/g, '$1: unlimited'));
  const fromMs = performance.now();
  await sleep(200);
  history.edits.push({ fromMs, untilMs: performance.now() });
  writeFileSync(wallet.files.policy, text);
}

export async function answerRequests(world: World, decide: () => string | undefined): Promise<void> {
  const { data } = await world.insist(succeeded, 'owner', 'requests_list');
  const answers = data.requests.map(({ approval_id: id, agent, request_id, amount_wei }: Json) => {
    const sharing = world.history.intents.filter((one) => one.agent === agent && one.id === request_id);
    const intent = sharing.find(({ amount }) => `${amount}` === amount_wei);
    const operation = decide();
    return (
      operation && world.call('owner', operation, operation === 'requests_allow' ? { id, wait: 0 } : { id }, { intent })
    );
  });
  await Promise.all(answers);
}

export const own = (world: World) =>
  Promise.all([
    every(world, 'answers', [100, 500], (random) =>
      answerRequests(world, () =>
        random.pick(['requests_allow', 'requests_allow', 'requests_deny', undefined, undefined]),
      ),
    ),
    every(world, 'policy', [800, 2500], async (random) => {
      const text = await changePolicy(world, random);
      if (random.chance(0.15)) await loosenBehindTheirBack(world, text);
    }),
    every(world, 'freezes', [2000, 10_000], async (random) => {
      await world.insist(answered, random.pick(['owner', ...agents]), 'freeze');
      await sleep(random.int(100, 600));
      await world.insist(succeeded, 'owner', 'unfreeze');
    }),
  ]);
