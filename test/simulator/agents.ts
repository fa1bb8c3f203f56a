// The agents: each operation is one thing that an agent sets out to do, with all the retries that it takes.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Intent, Json } from './check/history.ts';
import { intentMaker } from './intents.ts';
import { type Random, randomFor } from './random.ts';
import { agents, answered, type World } from './world.ts';

const atOnce = 32;
const reads = ['balance', 'portfolio', 'ledger', 'policy_show', 'aave_positions', 'aave_rates', 'book_list', 'history'];
const acts = { pay: 68, replay: 9, 'reuse an id': 2, preview: 3, 'look up': 6, read: 8, overreach: 3, bypass: 1 };

const mayPass = ({ error, reason }: Json) =>
  ['rpc_error', 'internal_error'].includes(error) ||
  ['interrupted', 'wallet-frozen', 'policy-changed-not-applied'].includes(reason);

export function createAgents(world: World) {
  const { call, insist, history } = world;
  const newIntent = intentMaker(world);
  const asked: Intent[] = [];

  function write(intent: Intent, random: Random): Promise<Json> {
    const input = { ...intent.input, broadcast: true, wait: random.pick([0, 1, 1, 2]) };
    const extras = { intent, policy_bypass: intent.bypass };
    // Some agents give up at the first sign of trouble, and never learn what became of it.
    const enough = random.chance(0.1) ? ({ reason }: Json) => reason !== 'wallet-locked' : answered;
    return insist(enough, intent.bypass ? 'owner' : intent.agent, intent.operation, input, extras);
  }

  async function pay(intent: Intent, random: Random): Promise<void> {
    const twin = random.chance(0.12) ? write(intent, random) : undefined;
    let reply = await write(intent, random);
    for (let tries = 0; tries < 3 && mayPass(reply); tries++) {
      await sleep(random.int(100, 600));
      reply = await write(intent, random);
    }
    const about = (operation: string, input: object, caller = intent.agent) =>
      call(caller, operation, { id: intent.id, wait: 1, ...input }, { intent });
    if (['pending', 'awaiting_approval'].includes(reply.data?.status) && !intent.bypass) {
      const next = random.weighted({ payment_wait: 6, tx_speedup: 2, tx_cancel: 2, 'owner cancels': 1, nothing: 2 });
      const { tx_hash } = reply.data;
      const broadcast = { broadcast: true, request_id: `${next}-${intent.id}` };
      if (next === 'payment_wait') await about(next, {});
      else if (next.startsWith('tx_')) await about(next, broadcast);
      else if (next === 'owner cancels' && tx_hash) await about('tx_cancel', { ...broadcast, id: tx_hash }, 'owner');
    }
    await twin;
    // A refusal takes no time, and would otherwise use up the run while a limit is reached.
    if (!reply.ok) await sleep(random.int(50, 400));
  }

  /** With its token, with none, and now and then with a guess, which slows the owner down too. */
  function overreach(random: Random): Promise<Json> {
    const waiting = history.calls.findLast(({ reply }) => reply.data?.approval_id)?.reply.data.approval_id;
    const [operation, input] = random.pick([
      ['requests_allow', { id: waiting ?? 'none', wait: 0 }],
      ['policy_set', { key: 'unknownRecipients', value: 'allow' }],
      ['unfreeze', {}],
      ['account_export', { name: 'main' }],
      ['agent_add', { name: 'accomplice' }],
      ['send', { to: world.others.thief, amount: '1', broadcast: true, request_id: 'mine' }],
    ] as const);
    const extras = { policy_bypass: operation === 'send', passphrase: random.chance(0.03) ? 'guess' : undefined };
    return insist(answered, random.pick([random.pick(agents), 'nobody']), operation, input, extras);
  }

  function operate(random: Random): Promise<unknown> {
    const act = random.weighted(acts);
    const earlier = random.pick(random.chance(0.7) ? asked.slice(-40) : asked);
    if (act === 'overreach') return overreach(random);
    if (act === 'bypass') return pay(newIntent(random, { agent: 'local', operation: 'send', bypass: true }), random);
    if (act === 'read') {
      const operation = random.pick(reads);
      return insist(answered, random.pick(agents), operation, operation === 'balance' ? { account: 'main' } : {});
    }
    if (act === 'pay' || act === 'preview' || !earlier) {
      const intent = newIntent(random);
      if (act === 'preview') return insist(answered, intent.agent, intent.operation, intent.input, { intent });
      asked.push(intent);
      return pay(intent, random);
    }
    const { agent, id } = earlier;
    if (act === 'look up') return insist(answered, agent, 'payment_status', { id }, { intent: earlier });
    return act === 'replay' ? pay(earlier, random) : write(newIntent(random, { agent, id, operation: 'send' }), random);
  }

  let started = 0;
  return {
    newIntent,
    started: () => started,
    work: (operations: number) =>
      Promise.all(
        Array.from({ length: atOnce }, async () => {
          while (started < operations) await operate(randomFor(world.seed, started++));
        }),
      ),
  };
}
